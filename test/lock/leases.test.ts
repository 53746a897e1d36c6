import { Redis } from 'ioredis';
import { expect, it, onTestFinished, vi } from 'vitest';
import { aborted, enter, nothing, outcome, probe, settled, until } from './support/steps.js';
import { describeStores, privateRedis, redisWorld, stopTheClock } from './support/world.js';

describeStores('a lease', (setUp) => {
  it.each(['withLock', 'withReadLock', 'withWriteLock', 'withPermits'] as const)(
    'of %s is renewed for as long as the work runs, and a fixed one never',
    async (method) => {
      const { a } = await setUp();
      stopTheClock();
      const renewed = await enter<any>((work) => a[method]('x', { limit: 1 }, work));
      const fixed = await enter<any>((work) => a[method]('y', { limit: 1, leaseMs: 30_000 }, work));
      for (let third = 1; third <= 9; third++) {
        await vi.advanceTimersByTimeAsync(10_000);
        await settled(a);
        expect(fixed.hold.signal.aborted).toBe(third >= 3);
      }
      expect(await outcome(renewed.finish())).toBe('ok');
      expect(await outcome(fixed.finish())).toBe('lock_lost');
    },
  );

  it('is full after a wait that was longer than it', async () => {
    const { a, b, world } = await setUp();
    stopTheClock();
    const holder = await enter((work) => a.withLock('x', { leaseMs: 600_000 }, work));
    const waiter = enter<any>((work) => b.withLock('x', { leaseMs: 20_000 }, work));
    await world.inQueue('mutex:x');
    await settled(b);
    vi.advanceTimersByTime(60_000);
    await settled(b);
    await holder.finish();
    const { hold, finish } = await waiter;
    await vi.advanceTimersByTimeAsync(19_000);
    expect(hold.signal.aborted).toBe(false);
    await finish();
  });
});

it('renews 30 s on the server every third', async () => {
  const { replica, redis, key } = redisWorld();
  const locks = await replica();
  stopTheClock();
  const holder = await enter((work) => locks.withLock('x', {}, work));
  const ttlAfter = async (ms: number) => {
    await redis.command('PEXPIRE', key('mutex:x'), 500_000);
    await vi.advanceTimersByTimeAsync(ms);
    await settled(locks);
    return redis.command<number>('PTTL', key('mutex:x'));
  };
  expect(await ttlAfter(9999)).toBeGreaterThan(30_000);
  expect(await ttlAfter(1)).toSatisfy((ttl: number) => ttl > 20_000 && ttl <= 30_000);
  await holder.finish();
});

it('sets a key with its expiry, and checks its owner and deletes it, in one step each', async () => {
  const redis = await privateRedis();
  const { replica, key } = redisWorld(redis.url);
  const locks = await replica();
  const monitor = await new Redis(redis.url, { lazyConnect: true }).monitor();
  onTestFinished(() => monitor.disconnect());
  const seen: string[] = [];
  monitor.on('monitor', (_, [name, first, , ...rest]: string[], source: string) => {
    if (first === key('mutex:x')) seen.push([source, name, ...rest].join(' '));
  });
  await locks.withLock('x', {}, nothing);
  await until(() => seen.length >= 4);
  expect(seen).toEqual(['lua EXISTS', 'lua SET PX 30000', 'lua GET', 'lua DEL']);
});

it('cannot release or renew the lock of the next holder, and says that it lost its own', async () => {
  const { replica, redis, key } = redisWorld();
  const [a, b] = [await replica(), await replica()];
  stopTheClock();
  const releasing = await enter((work) => a.withLock('x', {}, work));
  const renewing = await enter<any>((work) => a.withLock('y', {}, work));
  await redis.command('DEL', key('mutex:x'), key('mutex:y'));
  const next = await enter((work) => b.withLock(['x', 'y'], {}, work));

  expect(await outcome(releasing.finish())).toBe('lock_lost');
  await vi.advanceTimersByTimeAsync(10_000);
  await aborted(renewing.hold.signal);
  expect(await outcome(renewing.finish())).toBe('lock_lost');
  expect([await probe(a, 'x'), await probe(a, 'y')]).toEqual(['lock_busy', 'lock_busy']);
  await next.finish();
});

it('aborts the signal by its own deadline when Redis never answers', async () => {
  const { proxy, locks } = await redisWorld().proxied();
  stopTheClock();
  const holder = await enter<any>((work) => locks.withLock('x', {}, work));
  proxy.blackhole();
  await vi.advanceTimersByTimeAsync(29_000);
  expect(holder.hold.signal.aborted).toBe(false);
  await vi.advanceTimersByTimeAsync(999);
  expect(holder.hold.signal.aborted).toBe(true);
  expect(await outcome(holder.finish())).toBe('lock_lost');
});

it('leaves nothing when cancelled during an acquire that then succeeds', async () => {
  const world = redisWorld();
  const { proxy, locks } = await world.proxied();
  await locks.withLock('warm', {}, nothing);
  const grant = proxy.intercept({ match: 'mutex:x', onReply: true, action: 'hold' });
  const cancel = new AbortController();
  const work = vi.fn();
  const call = outcome(locks.withLock('x', { signal: cancel.signal }, work));
  await grant.hit;
  cancel.abort('cancelled');
  expect(await call).toBe('cancelled');
  expect(await world.leftovers()).toEqual([world.key('mutex:x')]);
  grant.release();
  await settled(locks);
  expect(await world.leftovers()).toEqual([]);
  expect(work).not.toHaveBeenCalled();
});

it('leaves no key or timer when the work ends during a renewal', async () => {
  const world = redisWorld();
  const { proxy, locks } = await world.proxied();
  stopTheClock();
  const holder = await enter((work) => locks.withLock('x', {}, work));
  const renewal = proxy.intercept({ match: 'mutex:x', onReply: true, action: 'hold' });
  await vi.advanceTimersByTimeAsync(10_000);
  await renewal.hit;
  const done = holder.finish();
  await new Promise(setImmediate);
  renewal.release();
  await done;
  await until(() => vi.getTimerCount() === 0);
  expect(await world.leftovers()).toEqual([]);
});
