import { createRequire } from 'node:module';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { buildRelease } from '../../scripts/harness/index.js';
import type { LockService } from '../../src/lock/index.js';
import { sharedRedisUrl } from '../support/servers.js';
import { begin, enter, nothing, outcome, pause, probe, settled } from './support/steps.js';
import { redisWorld, stopTheClock } from './support/world.js';

let Released: typeof LockService;

beforeAll(async () => {
  const { root } = await buildRelease();
  Released = createRequire(import.meta.url)(join(root, 'dist/lock/index.js')).LockService;
}, 300_000);

describe.each(['the release', 'this version'])('while %s holds and the other waits', (holding) => {
  async function setUp() {
    const world = redisWorld(sharedRedisUrl());
    const released = new Released({ ...world.options, commandTimeoutMs: 3_600_000 });
    onTestFinished(() => released.onApplicationShutdown());
    await released.onModuleInit();
    const ours = await world.replica();
    const [a, b] = holding === 'the release' ? [released, ours] : [ours, released];
    return { world, a, b };
  }

  it.each([
    ['withLock', 'withLock', 'mutex:x'],
    ['withBestEffortLock', 'withBestEffortLock', 'mutex:x'],
    ['withWriteLock', 'withReadLock', 'read-write:x'],
    ['withReadLock', 'withWriteLock', 'read-write:x'],
    ['withPermits', 'withPermits', 'permits:x'],
  ] as const)('%s excludes %s, and wakes it with a higher fence', async (first, second, queue) => {
    const { world, a, b } = await setUp();
    stopTheClock();
    const holder = await enter<any>((work) => a[first]('x', { limit: 1 }, work));
    const waiter = begin<any>((work) => b[second]('x', { limit: 1 }, work));
    await world.inQueue(queue);
    await settled(b);
    expect(waiter.inside).toBe(false);
    await holder.finish();
    expect((await waiter.entered).fence).toBeGreaterThan(holder.hold.fence);
    await waiter.finish();
  });

  it('a semaphore and a latch wake their waiters', async () => {
    const { world, a, b } = await setUp();
    stopTheClock();
    await a.latch('x').trySet(1);
    const waiting = Promise.all([b.semaphore('x').take(2), b.latch('x').wait()]);
    await Promise.all([world.inQueue('semaphore:x'), world.inQueue('latch:x')]);
    await Promise.all([a.semaphore('x').give(3), a.latch('x').countDown()]);
    expect(await waiting).toEqual([1, undefined]);
  });

  it('a waiter for two names keeps its turn at the free one', async () => {
    const { world, a, b } = await setUp();
    const holderOfA = await enter((work) => a.withLock('A', {}, work));
    const holderOfB = await enter((work) => a.withLock('B', {}, work));
    const both = outcome(b.withLock(['A', 'B'], {}, nothing));
    await world.inQueue('mutex:A');
    await pause(2);
    await holderOfA.finish();
    expect(await probe(a, 'A')).toBe('lock_busy');
    await holderOfB.finish();
    expect(await both).toBe('ok');
  });

  it('no update is lost, and fences rise from a counter that is ahead of the clock', async () => {
    const { world, a, b } = await setUp();
    const ahead = (Date.now() + 3_600_000) * 1000;
    await world.redis.command('SET', world.key('fence'), ahead, 'EX', 60);
    let last = ahead;
    const increment = async (hold: any) => {
      const read = last;
      expect(hold.fence).toBeGreaterThan(read);
      await pause(1);
      expect(last).toBe(read);
      last = hold.fence;
    };
    const calls = Array.from({ length: 60 }, (_, i) =>
      (i % 2 ? a : b)[i % 3 ? 'withBestEffortLock' : 'withLock']('x', {}, increment),
    );
    await Promise.all(calls);
    expect(last).toBeGreaterThanOrEqual(ahead + 60);
  });
});
