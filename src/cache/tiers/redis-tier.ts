import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { hash } from 'node:crypto';
import { RedisConnection, Script, usesRedis, type Command } from '../../redis/index.js';
import { CacheCounters } from '../cache-counters.js';
import { CACHE_CONFIG, type CacheConfig } from '../options.js';
import { Payload } from '../payload.js';
import type { Entry } from './entry.js';

/** It is given a key so that Redis Cluster asks the server which holds that key. */
const TIME = new Script<[seconds: string, microseconds: string]>("return redis.call('TIME')");
const SEAL_LENGTH = 27;
/** A larger value would hold up the connection for long enough to make Redis look slow. */
const MAX_VALUE_BYTES = 16 * 1024 * 1024;

/** An entry as replicas exchange it. */
export interface SharedEntry extends Omit<Entry, 'stamp'> {
  version: number;
  /** `CacheClock.digest` of its buckets, taken after the load. */
  digest: string;
}

/** Times are counted from the key's expiry, so the replicas' wall clocks need not agree. */
interface Header {
  version: number;
  digest: string;
  buckets: readonly number[];
  basis?: string;
  lifeMs: number;
  refreshBeforeMs: number;
  /** Null for no limit. */
  validAfterMs: number | null;
}

/**
 * Where replicas leave loaded entries for each other. It never fails: trouble is a miss.
 * A stored value is a checksum, a header, a line break, and the JSON. Each command names one key.
 */
@Injectable()
export class RedisTier implements OnApplicationShutdown {
  private readonly redis?: RedisConnection;
  private readonly prefix: string;

  constructor(
    @Inject(CACHE_CONFIG) config: CacheConfig,
    private readonly counters: CacheCounters,
  ) {
    this.prefix = `${config.keyPrefix ?? ''}cache:${config.version}:`;
    if (!usesRedis(config)) return;
    this.redis = new RedisConnection(config, { keyPrefix: this.prefix, skipWhenSlow: true });
  }

  /** False without Redis, and while it is down or slow. */
  get usable(): boolean {
    return this.redis !== undefined && this.redis.available && !this.redis.slow;
  }

  async connect(): Promise<void> {
    await this.redis?.connect();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.redis?.close();
  }

  async get(key: string): Promise<SharedEntry | undefined> {
    const name = this.prefix + key;
    const askedAt = performance.now();
    const replies = await this.run((client) => client.multi().getBuffer(name).pttl(name).exec());
    const [stored, leftMs = 0] = (replies ?? []).map(([, reply]) => reply) as [Buffer?, number?];
    const headerEnd = stored?.indexOf('\n') ?? -1;
    if (!stored || headerEnd < 0 || leftMs <= 0) return undefined;

    const text = stored.toString('latin1', SEAL_LENGTH, headerEnd);
    const payload = new Payload(stored.subarray(headerEnd + 1));
    if (stored.toString('latin1', 0, SEAL_LENGTH) !== seal(key, text, payload)) return undefined;
    const { lifeMs, refreshBeforeMs, validAfterMs, ...rest } = JSON.parse(text) as Header;
    // Redis rounds the time left up to a whole millisecond.
    const expiresAt = askedAt + Math.min(leftMs - 1, lifeMs);
    const validUntil = expiresAt + (validAfterMs ?? Infinity);
    return { ...rest, payload, refreshAt: expiresAt - refreshBeforeMs, expiresAt, validUntil };
  }

  async set(key: string, entry: SharedEntry): Promise<void> {
    const { payload, version, digest, buckets, basis, refreshAt, expiresAt, validUntil } = entry;
    const lifeMs = Math.floor(expiresAt - performance.now());
    if (lifeMs <= 0 || payload.body.length > MAX_VALUE_BYTES) return;
    const text = JSON.stringify({
      version,
      digest,
      buckets,
      basis,
      lifeMs,
      refreshBeforeMs: Math.round(expiresAt - refreshAt),
      validAfterMs: validUntil === Infinity ? null : Math.floor(validUntil - expiresAt),
    } satisfies Header);
    const header = Buffer.from(`${seal(key, text, payload)}${text}\n`);
    const [name, stored] = [this.prefix + key, Buffer.concat([header, payload.body])];
    if (validUntil === Infinity) await this.run((client) => client.set(name, stored, 'PX', lifeMs));
    else await this.setUntil(name, stored, expiresAt);
  }

  /** `PX` counts from the command's arrival, so a delay would carry an entry past `validUntil`. */
  private async setUntil(name: string, stored: Buffer, expiresAt: number): Promise<void> {
    const time = await this.run(TIME.with([name]));
    if (!time) return;
    const redisNow = Number(time[0]) * 1000 + Number(time[1]) / 1000;
    const at = Math.floor(redisNow + expiresAt - performance.now());
    await this.run((client) => client.set(name, stored, 'PXAT', at));
  }

  private async run<T>(command: Command<T>): Promise<T | undefined> {
    if (!this.usable) return undefined;
    try {
      return await this.redis!.run(command);
    } catch (error) {
      // The connection itself reports an outage, once.
      if (this.usable) this.counters.recordFailure({ operation: 'shared_tier', error });
      return undefined;
    }
  }
}

/** A checksum: a value that was damaged, or belongs under another key, is a miss. */
function seal(key: string, header: string, payload: Payload): string {
  return hash('sha1', `${header} ${payload.etag} ${key}`, 'base64url');
}
