import { expect, it } from 'vitest';
import { begin, enter, nothing, outcome, pause, settled, until } from './support/steps.js';
import { describeStores, stopTheClock } from './support/world.js';

describeStores('a counting semaphore', (setUp) => {
  it('starts at 0, is set once, and can be deleted', async () => {
    const { a, b } = await setUp();
    const [mine, theirs] = [a.semaphore('x'), b.semaphore('x')];
    expect([await mine.available(), await mine.tryTake()]).toEqual([0, false]);
    expect([await mine.trySet(2), await theirs.trySet(9)]).toEqual([true, false]);
    expect([await theirs.take(2), await mine.trySet(2)]).toEqual([0, false]);
    await mine.delete();
    expect(await theirs.trySet(0)).toBe(true);
  });

  it('takes all or nothing, and a large request does not hold up a small one', async () => {
    const { a, b, world } = await setUp();
    const [mine, theirs] = [a.semaphore('x'), b.semaphore('x')];
    await mine.give(2);
    expect(await outcome(theirs.take(3, { waitMs: 10 }))).toBe('lock_busy');
    const large = theirs.take(3);
    await world.inQueue('semaphore:x');
    expect([await mine.available(), await theirs.take(1)]).toEqual([2, 1]);
    expect([await mine.give(3), await large]).toEqual([4, 1]);
  });

  it('wakes as many waiters as permits are given', async () => {
    const { a, b, world } = await setUp();
    stopTheClock();
    let through = 0;
    const takes = [a, a, a, b, b].map((locks) => locks.semaphore('x').take());
    takes.forEach((take) => take.then(() => through++));
    await world.inQueue('semaphore:x', 2);
    await a.semaphore('x').give(3);
    await until(() => through >= 3);
    await Promise.all([settled(a), settled(b)]);
    expect([through, await a.semaphore('x').available()]).toEqual([3, 0]);
    await b.semaphore('x').give(2);
    await Promise.all(takes);
  });

  it('keeps no permit for a take that is cancelled as it is granted', async () => {
    const { a } = await setUp();
    const semaphore = a.semaphore('x');
    // However many steps into the call the abort comes, the caller has the permit or nobody has.
    for (let steps = 0; steps < 12; steps++) {
      await semaphore.give();
      const cancel = new AbortController();
      const take = outcome(semaphore.take(1, { signal: cancel.signal }));
      for (let step = 0; step < steps; step++) await Promise.resolve();
      cancel.abort();
      if ((await take) !== 'ok') await semaphore.take(1, { waitMs: 20_000 });
      expect(await semaphore.available()).toBe(0);
    }
  });
});

describeStores('leased permits', (setUp) => {
  it('are taken all or nothing, and return when the work ends or throws', async () => {
    const { a, b, world } = await setUp();
    const take = (permits: number, work: () => unknown = nothing) =>
      outcome(b.withPermits('x', { limit: 5, permits, waitMs: 0 }, work));
    const holder = await enter((work) => a.withPermits('x', { limit: 5, permits: 3 }, work));
    expect(await take(3)).toBe('lock_busy');
    expect(await take(2, () => Promise.reject('thrown'))).toBe('thrown');
    expect(await take(2)).toBe('ok');
    await holder.finish();
    expect(await take(5)).toBe('ok');
    expect(await world.leftovers()).toEqual([]);
  });

  it('let in as many waiters as fit, and no more', async () => {
    const { a, b, world } = await setUp();
    stopTheClock();
    const holder = await enter((work) => a.withPermits('x', { limit: 4, permits: 3 }, work));
    const waiters = [a, a, b, b, b, a].map((locks) =>
      begin((work) => locks.withPermits('x', { limit: 4 }, work)),
    );
    const inside = () => waiters.filter((waiter) => waiter.inside).length;
    await until(() => inside() === 1);
    await world.inQueue('permits:x', 2);
    await holder.finish();
    await until(() => inside() >= 4);
    await Promise.all([settled(a), settled(b)]);
    expect(inside()).toBe(4);
    await Promise.all(waiters.map(({ finish }) => finish()));
  });

  it('are served in order after a holder of all of them', async () => {
    const { a, b, world } = await setUp();
    const entered: number[] = [];
    const take = (locks: typeof a, permits: number) =>
      locks.withPermits('x', { limit: 4, permits }, () => entered.push(permits));
    const holder = await enter((work) => a.withPermits('x', { limit: 4, permits: 4 }, work));
    const first = take(b, 4);
    await world.inQueue('permits:x');
    await pause(2);
    const second = take(a, 2);
    await world.inQueue('permits:x', 2);
    await Promise.all([holder.finish(), first, second]);
    expect(entered).toEqual([4, 2]);
  });

  it('do not starve a large request', async () => {
    const { a, b, world } = await setUp();
    const holder = await enter((work) => a.withPermits('x', { limit: 2 }, work));
    const large = b.withPermits('x', { limit: 2, permits: 2 }, nothing);
    await world.inQueue('permits:x');
    await pause(2);
    expect(await outcome(a.withPermits('x', { limit: 2, waitMs: 0 }, nothing))).toBe('lock_busy');
    await Promise.all([holder.finish(), large]);
  });
});
