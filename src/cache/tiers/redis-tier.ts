import type { OnApplicationShutdown } from '@nestjs/common';
import { hash } from 'node:crypto';
import type { RedisConnection } from '../../redis/redis-connection.js';
import { Payload } from '../payload.js';
import type { SharedEntry, SharedTier } from './shared-tier.js';

const HEADER = /^(\d+) (\d+) (\S+)\n/;
const MAX_HEADER_BYTES = 100;

/** An entry is a line `stamp ttl seal`, then its JSON. */
export class RedisTier implements SharedTier, OnApplicationShutdown {
  constructor(
    private readonly redis: RedisConnection,
    private readonly prefix: string,
  ) {}

  async get(key: string): Promise<SharedEntry | undefined> {
    const askedAt = performance.now();
    // The time left comes from Redis, so the replicas' wall clocks need not agree.
    const replies = await this.redis
      .run((client) =>
        client
          .multi()
          .getBuffer(this.prefix + key)
          .pttl(this.prefix + key)
          .exec(),
      )
      .catch(() => null);
    const [stored, leftMs = 0] = (replies ?? []).map(([, reply]) => reply) as [Buffer?, number?];
    const header = stored && HEADER.exec(stored.toString('latin1', 0, MAX_HEADER_BYTES));
    if (!header || leftMs <= 0) return undefined;
    const ttlMs = Number(header[2]);
    const entry = {
      payload: new Payload(stored.subarray(header[0].length)),
      stamp: Number(header[1]),
      ttlMs,
      expiresAt: askedAt + Math.min(leftMs, ttlMs),
    };
    return header[3] === seal(key, entry) ? entry : undefined;
  }

  async set(key: string, entry: SharedEntry): Promise<void> {
    const header = Buffer.from(`${entry.stamp} ${entry.ttlMs} ${seal(key, entry)}\n`);
    const stored = Buffer.concat([header, entry.payload.body]);
    await this.redis
      .run((client) => client.set(this.prefix + key, stored, 'PX', entry.ttlMs))
      .catch(() => undefined);
  }

  onApplicationShutdown(): Promise<void> {
    return this.redis.close();
  }
}

/** A checksum: a value that was damaged, or belongs under another key, is a miss. */
function seal(key: string, { stamp, ttlMs, payload }: SharedEntry): string {
  return hash('sha1', `${stamp} ${ttlMs} ${payload.etag} ${key}`, 'base64url');
}
