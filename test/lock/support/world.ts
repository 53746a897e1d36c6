import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, onTestFinished, vi } from 'vitest';
import { redisClient, startRedis, startRedisProxy } from '../../../scripts/harness/index.js';
import type { RedisServer } from '../../../scripts/harness/index.js';
import { LockService, type LockModuleOptions } from '../../../src/lock/index.js';
import { hashTag } from '../../../src/redis/index.js';
import { sharedRedis, sharedRedisCommand, sharedRedisLayout } from '../../support/servers.js';
import { nothing, until } from './steps.js';

/** Long enough that neither a loaded machine nor a fake clock looks like an outage. */
const PATIENT_MS = 3_600_000;

export async function startLocks(options: LockModuleOptions) {
  const locks = new LockService({
    commandTimeoutMs: PATIENT_MS,
    slowMs: PATIENT_MS,
    onError: nothing,
    ...options,
  });
  onTestFinished(() => locks.onApplicationShutdown());
  await locks.onModuleInit();
  return locks;
}

export async function privateRedis(...options: Parameters<typeof startRedis>) {
  const redis = await startRedis(...options);
  onTestFinished(async () => void (await redis.stop()));
  return redis;
}

/**
 * Replicas that share a key prefix of their own, and a view of what they keep in Redis. Without a
 * URL they use the shared Redis, which `npm run check:redis` makes a Sentinel group or a Cluster.
 */
export function redisWorld(url?: string, shared: LockModuleOptions = {}) {
  const keyPrefix = `test-${randomBytes(4).toString('hex')}:`;
  const options = { ...(url ? { redisUrl: url } : sharedRedis()), keyPrefix, ...shared };
  const redis = url ? redisClient(url) : { command: sharedRedisCommand };
  const key = (name: string) => `${keyPrefix}${hashTag(options, 'lock')}:${name}`;
  return {
    options,
    redis,
    key,
    replica: (own: LockModuleOptions = {}) => startLocks({ ...options, ...own }),
    /** A replica whose every byte to the shared Redis goes through a proxy. */
    async proxied(own: LockModuleOptions = {}) {
      const proxy = await startRedisProxy(sharedRedisLayout());
      const locks = await startLocks({ ...options, ...proxy.address, ...own });
      onTestFinished(() => proxy.stop());
      return { proxy, locks };
    },
    inQueue: (name: string, count = 1) =>
      until(async () => (await redis.command('ZCARD', key(`line:${name}`))) === count),
    /** Every key but the fence, which all names share. */
    async leftovers() {
      const keys = await redis.command<string[]>('KEYS', key('*'));
      return keys.filter((each) => each !== key('fence'));
    },
  };
}

export type World = Pick<ReturnType<typeof redisWorld>, 'replica' | 'inQueue' | 'leftovers'>;

function processWorld(): World {
  let only: Promise<LockService> | undefined;
  return {
    replica: (options = {}) => (only ??= startLocks(options)),
    inQueue: () => new Promise((resolve) => setImmediate(resolve)),
    leftovers: async () => [],
  };
}

/** Gives each test two replicas, which in the process are one and the same. */
type Suite = (setUp: () => Promise<{ a: LockService; b: LockService; world: World }>) => void;

const pairIn = async (world: World) => ({
  a: await world.replica(),
  b: await world.replica(),
  world,
});

export function describeStores(name: string, suite: Suite, { quorum = false } = {}) {
  describe(`${name}, in the process`, () => suite(() => pairIn(processWorld())));
  describe(`${name}, on Redis`, () => suite(() => pairIn(redisWorld())));
  if (!quorum) return;
  describe(`${name}, on a quorum`, () => {
    let servers: RedisServer[];
    beforeAll(async () => void (servers = await Promise.all([1, 2, 3].map(() => startRedis()))));
    afterAll(() => Promise.all(servers.map((server) => server.stop())));
    suite(() => {
      const redlockUrls = servers.map(({ url }) => url);
      const world = redisWorld(redlockUrls[0], { redlockUrls });
      const views = redlockUrls.map((url) => redisClient(url));
      // A grant needs only two servers, so a waiter may be queued on only two.
      const inQueue = (name: string, count = 1) =>
        until(async () => {
          const key = world.key(`line:${name}`);
          const sizes = await Promise.all(views.map((view) => view.command('ZCARD', key)));
          return sizes.filter((size) => size === count).length >= 2;
        });
      return pairIn({ ...world, inQueue });
    });
  });
}

/** Stops the clock for leases and polls, so that only a wake-up can move a waiter. */
export function stopTheClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
}
