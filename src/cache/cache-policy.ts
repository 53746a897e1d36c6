import type { Cached } from './cached.js';
import type { Tag } from './tags.js';

/** What the entries of one cache have in common. */
export interface CachePolicy {
  /** Names the cache. It begins each key, and each prefix has its own share of the load slots. */
  prefix: string;
  /** Default: the module's. Writes never wait for it; it only limits the unseen ones. */
  ttlSeconds?: number;
  /** How long "no such thing" is kept; 0 for not at all. Default: the module's. */
  nullTtlSeconds?: number;
  /** While the database is down or too busy, answer with the last good copy and not an error. */
  staleIfDown?: boolean;
}

export interface CacheRead extends CachePolicy {
  key?: string | number;
  /** The data that the value is made from. A function is called only on a miss. */
  tags: readonly Tag[] | (() => readonly Tag[]);
  /**
   * Names an input that no tag stands for, such as a hash of the ids on a page. An entry that was
   * loaded on another basis, or on none, is only a last good copy.
   */
  basis?: string;
}

/** What a loader can say about its value, once it has seen the data. */
export interface LoadContext {
  /** Names more data that the value is made from. */
  addTags(...tags: Tag[]): void;
  /**
   * No read that begins at `moment` or later gets this value, from any tier, not even as a stale
   * copy. If another clock than this machine's decides, such as the database's, pass as `now`
   * what it said during this load. Of several calls, the earliest moment counts.
   */
  validUntil(moment: Date | number, now?: Date | number): void;
}

/** Reads the database. It may read other entries, whose tags and validity its value then shares. */
export type Loader<T> = (context: LoadContext) => Promise<T | Cached<T>>;

export function keyOf({ prefix, key }: CacheRead): string {
  return key === undefined ? prefix : `${prefix}:${key}`;
}
