import { expect, it, vi } from 'vitest';
import { begin, enter, nothing, outcome, probe, settled, until } from './support/steps.js';
import { redisWorld, stopTheClock } from './support/world.js';

/** `a` holds "x", and a best-effort call of `b`, which is behind a proxy, is refused and waits. */
async function setUp(options = {}) {
  const world = redisWorld();
  const [a, { proxy, locks: b }] = [await world.replica(), await world.proxied()];
  stopTheClock();
  const holder = await enter<any>((work) => a.withLock('x', { leaseMs: 600_000 }, work));
  const waiter = begin<any>((work) => b.withBestEffortLock('x', options, work));
  await world.inQueue('mutex:x');
  await settled(b);
  const holdMessage = () =>
    proxy.intercept({ match: 'message', direction: 'reply', action: 'hold' });
  const ttl = () => world.redis.command<number>('PTTL', world.key('mutex:x'));
  return { world, a, b, proxy, holder, waiter, holdMessage, ttl };
}

it('makes a best-effort waiter the holder with no command of its own', async () => {
  const { a, proxy, holder, waiter } = await setUp();
  const anyCommand = proxy.intercept({ match: 'mutex:x', action: 'hold' });
  await holder.finish();
  expect((await waiter.entered).fence).toBeGreaterThan(holder.hold.fence);
  expect(await probe(a, 'x')).toBe('lock_busy');
  await Promise.all([waiter.finish(), anyCommand.hit]);
  anyCommand.release();
});

it('starts with a short lease, which the watchdog makes a full one', async () => {
  const { b, holder, waiter, ttl } = await setUp();
  await holder.finish();
  const hold = await waiter.entered;
  expect(await ttl()).toBeLessThanOrEqual(1000);
  await vi.advanceTimersByTimeAsync(340);
  await settled(b);
  expect(await ttl()).toBeGreaterThan(20_000);
  await vi.advanceTimersByTimeAsync(5000);
  expect(hold.signal.aborted).toBe(false);
  await waiter.finish();
});

it('finds the lock by its next attempt if the message is lost', async () => {
  const { holder, waiter, holdMessage } = await setUp();
  const message = holdMessage();
  await Promise.all([holder.finish(), message.hit]);
  await vi.advanceTimersByTimeAsync(250);
  expect((await waiter.entered).fence).toBeGreaterThan(holder.hold.fence);
  await waiter.finish();
});

it('ignores a message that comes after the short lease has ended', async () => {
  const { world, a, b, holder, waiter, holdMessage, proxy } = await setUp();
  const message = holdMessage();
  await Promise.all([holder.finish(), message.hit]);
  await world.redis.command('DEL', world.key('mutex:x'));
  const next = await enter((work) => a.withLock('x', {}, work));
  await vi.advanceTimersByTimeAsync(250);
  await settled(b);

  const attempt = proxy.intercept({ match: 'mutex:x', action: 'hold' });
  message.release();
  await Promise.race([attempt.hit, waiter.entered]);
  expect(waiter.inside).toBe(false);
  attempt.release();
  await Promise.all([next.finish(), waiter.finish()]);
});

it('passes the lock on if the waiter is cancelled before it hears of it', async () => {
  const cancel = new AbortController();
  const { world, b, holder, waiter, holdMessage } = await setUp({ signal: cancel.signal });
  await Promise.all([holdMessage().hit, holder.finish()]);
  cancel.abort('cancelled');
  expect(await outcome(waiter.done)).toBe('cancelled');
  await settled(b);
  expect(await world.leftovers()).toEqual([]);
});

it('lets one in at a time, with rising fences, as three replicas take turns', async () => {
  const world = redisWorld();
  const replicas = [await world.replica(), await world.replica(), await world.replica()];
  const fences: number[] = [];
  let inside = 0;
  const turn = async (hold: any) => {
    expect(++inside).toBe(1);
    fences.push(hold.fence);
    await new Promise(setImmediate);
    inside--;
  };
  await Promise.all(
    replicas.map(async (locks) => {
      for (let i = 0; i < 50; i++) await locks.withBestEffortLock('x', {}, turn);
    }),
  );
  expect(fences).toEqual([...new Set(fences)].sort((x, y) => x - y));
  await replicas[0]!.withLock('x', {}, nothing);
  await until(async () => (await world.leftovers()).length === 0);
});
