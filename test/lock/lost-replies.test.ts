import { expect, it } from 'vitest';
import { enter, nothing, outcome, probe, settled, until } from './support/steps.js';
import { redisWorld } from './support/world.js';

/** `loseReply` lets the next command on the name "x" reach Redis, and then cuts the connection. */
async function setUp() {
  const world = redisWorld();
  const { proxy, locks } = await world.proxied();
  const other = await world.replica();
  // A script that Redis has yet to load would be refused, not run.
  await other.withLock('warm', {}, nothing);
  await other.withWriteLock('warm', {}, nothing);
  await other.semaphore('warm').trySet(1);
  await other.semaphore('warm').give();
  await other.semaphore('warm').take();
  await other.latch('warm').trySet(1);
  await other.latch('warm').countDown();
  return {
    locks,
    other,
    loseReply: () => proxy.intercept({ match: ':x\r\n', onReply: true, action: 'cut' }).hit,
    async reconnected() {
      await until(async () => (await outcome(settled(locks))) === 'ok');
    },
  };
}

it.each(['withLock', 'withWriteLock', 'withPermits'] as const)(
  'undoes a %s that was granted unheard',
  async (method) => {
    const { locks, other, loseReply, reconnected } = await setUp();
    void loseReply();
    expect(await outcome(locks[method]('x', { limit: 1 }, nothing))).toBe('lock_unavailable');
    await reconnected();
    expect(await outcome(other[method]('x', { limit: 1, waitMs: 0 }, nothing))).toBe('ok');
  },
);

it('does not free the next holder when it repeats a release', async () => {
  const { locks, other, loseReply, reconnected } = await setUp();
  const holder = await enter((work) => locks.withLock('x', {}, work));
  const waiter = enter((work) => other.withLock('x', {}, work));
  await Promise.all([loseReply(), holder.finish()]);
  const next = await waiter;
  await reconnected();
  expect(await probe(locks, 'x')).toBe('lock_busy');
  await next.finish();
});

it('sets and gives permits once, and still learns the answer', async () => {
  const { locks, loseReply } = await setUp();
  const semaphore = locks.semaphore('x');
  expect(await Promise.all([loseReply(), semaphore.trySet(1)])).toEqual([undefined, true]);
  expect(await Promise.all([loseReply(), semaphore.give(2)])).toEqual([undefined, 3]);
  expect(await semaphore.available()).toBe(3);
});

it('returns permits that were taken unheard', async () => {
  const { locks, other, loseReply, reconnected } = await setUp();
  await other.semaphore('x').trySet(5);
  void loseReply();
  expect(await outcome(locks.semaphore('x').take(2))).toBe('lock_unavailable');
  await reconnected();
  expect(await other.semaphore('x').available()).toBe(5);
});

it('counts down once', async () => {
  const { locks, other, loseReply } = await setUp();
  await other.latch('x').trySet(3);
  expect(await Promise.all([loseReply(), locks.latch('x').countDown()])).toEqual([undefined, 2]);
  expect(await other.latch('x').count()).toBe(2);
});
