import { Redis } from 'ioredis';
import { Mutex } from 'redis-semaphore';
import Redlock from 'redlock';

export type WithLock = (name: string, work: () => Promise<void>) => Promise<void>;

const LEASE_MS = 30_000;

/** The peers give up after some retries or seconds. Their callers still want the lock. */
async function insist<T>(acquire: () => Promise<T>): Promise<T> {
  for (;;) {
    const acquired = await acquire().catch(() => undefined);
    if (acquired) return acquired;
  }
}

function redlock(url: string, settings = {}): WithLock {
  const locks = new Redlock([new Redis(url) as never], settings);
  return async (name, work) => {
    const lock = await insist(() => locks.acquire([name], LEASE_MS));
    await work();
    await lock.release();
  };
}

function redisSemaphore(url: string, options = {}): WithLock {
  const redis = new Redis(url);
  return async (name, work) => {
    const mutex = new Mutex(redis as never, name, options);
    await insist(() => mutex.tryAcquire());
    await work();
    await mutex.release();
  };
}

async function ours(
  method: 'withLock' | 'withBestEffortLock',
  redisUrl?: string,
): Promise<WithLock> {
  const { LockService } = await import('catalog-service/lock');
  const locks = new LockService({ redisUrl });
  return (name, work) => locks[method](name, {}, work);
}

export const contestants = {
  LockService: (url: string) => ours('withLock', url),
  'LockService, best effort': (url: string) => ours('withBestEffortLock', url),
  'LockService in the process': () => ours('withLock'),
  redlock,
  'redlock, 1 ms retry': (url: string) =>
    redlock(url, { retryCount: -1, retryDelay: 1, retryJitter: 0 }),
  'redis-semaphore': redisSemaphore,
  'redis-semaphore, 1 ms retry': (url: string) => redisSemaphore(url, { retryInterval: 1 }),
};

export type Contestant = keyof typeof contestants;
