import { expect, it } from 'vitest';
import { outcome, settled } from './support/steps.js';
import { describeStores, stopTheClock } from './support/world.js';

describeStores('a latch', (setUp) => {
  it('is set once while active, and never goes below zero', async () => {
    const { a, b } = await setUp();
    const [mine, theirs] = [a.latch('x'), b.latch('x')];
    expect([await mine.trySet(2), await theirs.trySet(5)]).toEqual([true, false]);
    expect(await theirs.count()).toBe(2);
    const counts = await Promise.all([1, 2, 3, 4].map(() => theirs.countDown()));
    expect([counts.sort(), await mine.count()]).toEqual([[0, 0, 0, 1], 0]);
    await mine.wait({ waitMs: 0 });
    expect([await mine.trySet(1), await mine.count()]).toEqual([true, 1]);
  });

  it('releases all its waiters at zero, though it is set again at once', async () => {
    const { a, b, world } = await setUp();
    stopTheClock();
    const latch = a.latch('x');
    await latch.trySet(2);
    let through = 0;
    const waiting = [a, a, a, b, b, b].map((locks) => locks.latch('x').wait());
    waiting.forEach((wait) => wait.then(() => through++));
    await world.inQueue('latch:x', 2);
    await latch.countDown();
    await Promise.all([settled(a), settled(b)]);
    expect(through).toBe(0);
    await Promise.all([latch.countDown(), latch.trySet(1), ...waiting]);
    expect([through, await latch.count()]).toEqual([6, 1]);
  });

  it('ends a wait at its deadline, on cancellation, or when it is deleted', async () => {
    const { a, b, world } = await setUp();
    await a.latch('x').trySet(1);
    expect(await outcome(b.latch('x').wait({ waitMs: 20 }))).toBe('lock_busy');
    const cancel = new AbortController();
    const cancelled = outcome(b.latch('x').wait({ signal: cancel.signal }));
    const patient = outcome(b.latch('x').wait());
    await world.inQueue('latch:x');
    cancel.abort('cancelled');
    await a.latch('x').delete();
    expect([await cancelled, await patient]).toEqual(['cancelled', 'ok']);
  });
});
