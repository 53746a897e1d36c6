import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, onTestFinished, vi } from 'vitest';
import { redisClient, startProxy, startRedis } from '../../../scripts/harness/index.js';
import type { RedisServer } from '../../../scripts/harness/index.js';
import { LockService, type LockModuleOptions } from '../../../src/lock/index.js';
import { sharedRedisUrl } from '../../support/servers.js';
import { until } from './steps.js';

/** Long enough that neither a loaded machine nor a fake clock looks like an outage. */
const PATIENT_MS = 3_600_000;

export async function startLocks(options: LockModuleOptions) {
  const locks = new LockService({ commandTimeoutMs: PATIENT_MS, ...options });
  onTestFinished(() => locks.onApplicationShutdown());
  await locks.onModuleInit();
  return locks;
}

export async function privateRedis(...options: Parameters<typeof startRedis>) {
  const redis = await startRedis(...options);
  onTestFinished(async () => void (await redis.stop()));
  return redis;
}

/** Replicas that share a key prefix of their own, and a view of what they keep in Redis. */
export function redisWorld(url = sharedRedisUrl(), shared: LockModuleOptions = {}) {
  const keyPrefix = `test-${randomBytes(4).toString('hex')}:`;
  const redis = redisClient(url);
  const key = (name: string) => `${keyPrefix}lock:${name}`;
  const replica = (options: LockModuleOptions = {}) =>
    startLocks({ redisUrl: url, keyPrefix, ...shared, ...options });
  return {
    url,
    keyPrefix,
    redis,
    key,
    replica,
    /** A replica whose every byte to Redis goes through a proxy. */
    async proxied(options: LockModuleOptions = {}) {
      const proxy = await startProxy(redis.port);
      const locks = await replica({ redisUrl: proxy.route(url), ...options });
      onTestFinished(() => proxy.stop());
      return { proxy, locks };
    },
    inLine: (name: string, count = 1) =>
      until(async () => (await redis.command('ZCARD', key(`line:${name}`))) === count),
    /** Every key but the fence, which all names share. */
    async leftovers() {
      const keys = await redis.command<string[]>('KEYS', key('*'));
      return keys.filter((each) => each !== key('fence'));
    },
  };
}

export type World = Pick<ReturnType<typeof redisWorld>, 'replica' | 'inLine' | 'leftovers'>;

function processWorld(): World {
  let only: Promise<LockService> | undefined;
  return {
    replica: (options = {}) => (only ??= startLocks(options)),
    inLine: () => new Promise((resolve) => setImmediate(resolve)),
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
      // A grant needs only two servers, so a waiter may stand in line on only two.
      const inLine = (line: string, count = 1) =>
        until(async () => {
          const key = world.key(`line:${line}`);
          const sizes = await Promise.all(views.map((view) => view.command('ZCARD', key)));
          return sizes.filter((size) => size === count).length >= 2;
        });
      return pairIn({ ...world, inLine });
    });
  });
}

/** Stops the clock for leases and polls, so that only a wake-up can move a waiter. */
export function stopTheClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
}
