import { onTestFinished, vi } from 'vitest';
import { RedisConnection, type RedisConnectionOptions } from '../../src/redis/index.js';
import type { RedisProblem, RedisUse } from '../../src/redis/index.js';

export const until = (condition: () => unknown, timeout = 30_000) =>
  vi.waitUntil(condition, { timeout, interval: 20 });

/** Stops a server, a proxy or a shop when the test ends. */
export async function owned<T extends { stop(): Promise<unknown> }>(starting: Promise<T>) {
  const started = await starting;
  onTestFinished(async () => void (await started.stop()));
  return started;
}

/** A connection, and all that it has reported and heard on `shop:news`. */
export async function watch(options: RedisConnectionOptions, use: Partial<RedisUse> = {}) {
  const seen = {
    problems: [] as (RedisProblem | undefined)[],
    errors: [] as string[],
    messages: [] as string[],
    failovers: 0,
  };
  const redis = new RedisConnection(
    {
      commandTimeoutMs: 20_000,
      onProblem: (problem) => seen.problems.push(problem),
      onError: (error) => seen.errors.push(error.message),
      ...options,
    },
    { keyPrefix: 'shop:', onFailover: () => seen.failovers++, ...use },
  );
  redis.subscribe('shop:news', (message) => seen.messages.push(message));
  onTestFinished(() => redis.close());
  await redis.connect();
  return Object.assign(seen, { redis });
}
