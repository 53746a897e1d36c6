import type { Cached } from './cached.js';
import type { Tag } from './tags.js';

/** What one kind of entry has in common. */
export interface CachePolicy {
  /** Begins the key of each entry. */
  prefix: string;
  /** Default: `CACHE_TTL_SECONDS`. Writes never wait for it; it only limits the unseen ones. */
  ttlSeconds?: number;
  /** How long "no such thing" is kept; 0 for not at all. Default: `CACHE_NULL_TTL_SECONDS`. */
  nullTtlSeconds?: number;
  /** While the database is down, answer with the last good copy, marked stale, and not a 503. */
  staleIfDown?: boolean;
}

export interface CacheRead extends CachePolicy {
  key?: string | number;
  /** All the data that the value is made from. */
  tags: readonly Tag[];
}

/** Reads the database. It must not read the cache: it holds one of a limited number of places. */
export type Loader<T> = () => Promise<T | Cached<T>>;

export function keyOf({ prefix, key }: CacheRead): string {
  return key === undefined ? prefix : `${prefix}:${key}`;
}
