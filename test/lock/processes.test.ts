import { expect, it, onTestFinished } from 'vitest';
import { inProject, startProcess } from '../../scripts/harness/index.js';
import { begin, enter, nothing, outcome, probe, until } from './support/steps.js';
import { redisWorld } from './support/world.js';

const LEASE_MS = 1200;

async function setUp(method: string, options: object = {}) {
  const world = redisWorld();
  const module = { ...world.options, commandTimeoutMs: 30_000 };
  const order = { module, method, name: 'x', options: { watchdogMs: LEASE_MS, ...options } };
  function spawn() {
    const script = inProject('test/lock/support/holder.mjs');
    const child = startProcess(process.execPath, [script, JSON.stringify(order)]);
    onTestFinished(async () => void (await child.kill()));
    return child;
  }
  return { world, spawn, locks: await world.replica() };
}

it('frees the lock of a killed holder within its lease', async () => {
  const { world, spawn, locks } = await setUp('withLock');
  const child = spawn();
  await child.waitForOutput(/holding/);
  expect(await probe(locks, 'x')).toBe('lock_busy');
  await child.kill();
  const ttl = await world.redis.command<number>('PTTL', world.key('mutex:x'));
  expect(ttl).toSatisfy(() => ttl !== -1 && ttl <= LEASE_MS);
  expect(await outcome(locks.withLock('x', {}, nothing))).toBe('ok');
});

it('tells a holder that was frozen past its lease, and leaves the next one alone', async () => {
  const { spawn, locks } = await setUp('withLock');
  const child = spawn();
  const [, fence] = await child.waitForOutput(/holding (\d+)/);
  child.freeze();
  const next = await enter<any>((work) => locks.withLock('x', {}, work));
  expect(next.hold.fence).toBeGreaterThan(Number(fence));
  child.thaw();
  // It also ends by itself: shutting down leaves no timer or socket.
  expect([await child.exited, child.output()]).toEqual([0, expect.stringMatching(/lock_lost/)]);
  expect(await probe(locks, 'x')).toBe('lock_busy');
  await next.finish();
});

it.each(['kill', 'freeze'] as const)(
  'admits readers after a %s of a waiting writer',
  async (fault) => {
    const { world, spawn, locks } = await setUp('withWriteLock');
    const reader = await enter((work) => locks.withReadLock('x', {}, work));
    const child = spawn();
    const read = (waitMs?: number) => outcome(locks.withReadLock('x', { waitMs }, nothing));
    await world.inQueue('read-write:x');
    await until(async () => (await read(0)) === 'lock_busy');
    await child[fault]();
    expect(await read()).toBe('ok');
    await reader.finish();
  },
);

it('does not keep a dead reader alive by the renewals of a live one', async () => {
  const { world, spawn, locks } = await setUp('withReadLock');
  const live = await enter((work) => locks.withReadLock('x', { watchdogMs: 3000 }, work));
  const child = spawn();
  await child.waitForOutput(/holding/);
  const readers = () => world.redis.command('ZCOUNT', world.key('read-write:x'), 0, '+inf');
  expect(await readers()).toBe(2);
  await child.kill();
  const writer = begin((work) => locks.withWriteLock('x', {}, work));
  await until(async () => (await readers()) === 1);
  expect(writer.inside).toBe(false);
  await Promise.all([live.finish(), writer.finish()]);
});

it('returns the permits of a dead holder, and only those', async () => {
  const { spawn, locks } = await setUp('withPermits', { limit: 3, permits: 2 });
  const take = (permits: number, waitMs?: number) =>
    outcome(locks.withPermits('x', { limit: 3, permits, waitMs }, nothing));
  const live = await enter((work) => locks.withPermits('x', { limit: 3 }, work));
  const child = spawn();
  await child.waitForOutput(/holding/);
  expect(await take(1, 0)).toBe('lock_busy');
  await child.kill();
  expect([await take(2), await take(3, 0)]).toEqual(['ok', 'lock_busy']);
  await live.finish();
});

it('skips a frozen waiter for the mutex, however often the waiters behind it ask', async () => {
  const { world, spawn, locks } = await setUp('withLock');
  const holder = await enter((work) => locks.withLock('x', {}, work));
  const child = spawn();
  await world.inQueue('mutex:x');
  const behind = outcome(locks.withLock('x', { waitMs: 20_000 }, nothing));
  await world.inQueue('mutex:x', 2);
  child.freeze();
  await holder.finish();
  expect(await behind).toBe('ok');
});
