import { Inject, Injectable, Module } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { describe, expect, it, vi } from 'vitest';
import { inProject, run } from '../../scripts/harness/index.js';
import { LockModule, LockService } from '../../src/lock/index.js';
import { enter, nothing, outcome, probe } from './support/steps.js';
import { redisWorld, startLocks } from './support/world.js';

describe('the module', () => {
  it('is global, and its locks work from the first hook to the last', async () => {
    const { options } = redisWorld();
    const results: string[] = [];
    @Injectable()
    class Feature {
      constructor(@Inject(LockService) private readonly locks: LockService) {}
      onModuleInit = () => this.use();
      beforeApplicationShutdown = () => this.use();
      use = async () => results.push(await probe(this.locks, 'x'));
    }
    @Module({ providers: [Feature, { provide: 'REDIS', useValue: options }], exports: ['REDIS'] })
    class FeatureModule {}

    const lockModule = LockModule.forRootAsync({
      imports: [FeatureModule],
      inject: ['REDIS'],
      useFactory: async (redis) => ({ ...redis, commandTimeoutMs: 30_000 }),
    });
    const app = await Test.createTestingModule({ imports: [lockModule] }).compile();
    await app.init();
    await app.close();
    expect(results).toEqual(['ok', 'ok']);
    expect(await probe(app.get(LockService), 'x')).toBe('lock_unavailable');
  });

  it('releases holders and turns waiters away at shutdown', async () => {
    const world = redisWorld();
    const locks = await world.replica();
    const holder = await enter<any>((work) => locks.withLock('x', {}, work));
    const waiters = [1, 2].map(() => outcome(locks.withLock('x', {}, nothing)));
    await world.inQueue('mutex:x');
    await locks.onApplicationShutdown();
    expect(await world.leftovers()).toEqual([]);
    expect(await Promise.all(waiters)).toEqual(['lock_unavailable', 'lock_unavailable']);
    expect(holder.hold.signal.reason.message).toContain('shut down');
    expect(await outcome(holder.finish())).toBe('lock_lost');
  });

  it('asks beforeAcquire about each new acquisition, and lets it refuse', async () => {
    const beforeAcquire = vi.fn();
    const locks = await startLocks({ beforeAcquire });
    await locks.withLock('x', {}, () => locks.withLock('x', {}, nothing));
    expect(beforeAcquire).toHaveBeenCalledOnce();
    beforeAcquire.mockThrow(new Error('not in a transaction'));
    await expect(locks.withBestEffortLock('x', {}, nothing)).rejects.toThrow('in a transaction');
  });

  it('is exported without TypeORM or the shop', async () => {
    const script = `
      import { createRequire } from 'node:module';
      const { LockModule } = await import('catalog-service/lock');
      const files = Object.keys(createRequire(import.meta.url).cache);
      console.log(typeof LockModule.forRoot, files.join());`;
    const args = ['--input-type=module', '-e', script];
    const loaded = await run(process.execPath, args, { cwd: inProject() });
    expect(loaded).toMatch(/^function .*ioredis/);
    expect(loaded).not.toMatch(/typeorm|mysql2|libsql|fastify/);
  });
});

describe('a bad argument', () => {
  const url = (port: number) => `redis://127.0.0.1:${port}`;

  it.each([
    [{ redlockUrls: [url(1), url(2)] }, 'an odd number of servers, not 2'],
    [{ redlockUrls: [url(1), url(2), url(1)] }, 'names a server twice'],
    [{ redisUrl: 'localhost:6379' }, 'redisUrl must be a redis:// or rediss:// URL'],
    [{ sentinels: ['127.0.0.1:1'] }, 'sentinels and sentinelName must be given together'],
    [{ watchdogMs: 0 }, 'watchdogMs must be an integer from 1'],
  ])('stops the start: %j', async (options, message) => {
    const app = Test.createTestingModule({ imports: [LockModule.forRoot(options)] });
    await expect(app.compile()).rejects.toThrow(message);
  });

  it.each<[string, (locks: any) => unknown]>([
    ["non-empty string, not ''", (locks) => locks.withLock('', {}, nothing)],
    ['non-empty string, not 7', (locks) => locks.withBestEffortLock(['a', 7], {}, nothing)],
    ['non-empty string, not undefined', (locks) => locks.latch()],
    ['at least one name', (locks) => locks.withLock([], {}, nothing)],
    ['leaseMs must be an integer', (locks) => locks.withLock('x', { leaseMs: -1 }, nothing)],
    ['2147483647, not 3000000000', (locks) => locks.withLock('x', { waitMs: 3e9 }, nothing)],
    ['not NaN', (locks) => locks.withReadLock('x', { waitMs: NaN }, nothing)],
    ['not both', (locks) => locks.withLock('x', { leaseMs: 9, watchdogMs: 9 }, nothing)],
    ['must be an AbortSignal', (locks) => locks.withLock('x', { signal: {} }, nothing)],
    ['options must be an object', (locks) => locks.withLock('x', nothing)],
    ['work must be a function', (locks) => locks.withWriteLock('x', {})],
    ['from 1 to 2, not 3', (locks) => locks.withPermits('x', { limit: 2, permits: 3 }, nothing)],
    ['not 1.5', (locks) => locks.semaphore('x').take(1.5)],
    ['not -1', (locks) => locks.semaphore('x').give(-1)],
    ['count must be an integer', (locks) => locks.latch('x').trySet(0)],
  ])('is refused: %s', async (message, call) => {
    await expect(async () => call(new LockService())).rejects.toThrow(message);
  });
});
