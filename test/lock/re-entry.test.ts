import { expect, it } from 'vitest';
import { aborted, begin, enter, gate, nothing, outcome, probe } from './support/steps.js';
import { describeStores } from './support/world.js';

describeStores('re-entry', (setUp) => {
  it('counts: an inner release does not free the lock', async () => {
    const { a, b } = await setUp();
    await a.withLock('x', {}, async (outer) => {
      expect(await a.withLock('x', { waitMs: 0 }, ({ fence }) => fence)).toBe(outer.fence);
      expect(await probe(b, 'x')).toBe('lock_busy');
    });
    expect(a.counters().acquired).toBe(1);
    expect(await probe(b, 'x')).toBe('ok');
  });

  it('takes only the names that are missing, and gives back only those', async () => {
    const { a, b } = await setUp();
    await a.withLock('A', {}, async () => {
      expect(await a.withLock(['A', 'B'], { waitMs: 0 }, () => probe(b, 'B'))).toBe('lock_busy');
      expect([await probe(b, 'A'), await probe(b, 'B')]).toEqual(['lock_busy', 'ok']);
    });
  });

  it('keeps the lock for inner work that is still running when the outer ends', async () => {
    const { a, b } = await setUp();
    const inner = await a.withLock('x', {}, () => enter((work) => a.withLock('x', {}, work)));
    expect(await probe(b, 'x')).toBe('lock_busy');
    await inner.finish();
    expect(await probe(b, 'x')).toBe('ok');
  });

  it('does not extend to work that outlives the hold', async () => {
    const { a, b } = await setUp();
    const later = gate();
    const { straggler } = await a.withLock('x', {}, () => ({
      straggler: later.opened.then(() => outcome(a.withLock('x', { waitMs: 0 }, nothing))),
    }));
    const holder = await enter((work) => b.withLock('x', {}, work));
    later.open();
    expect(await straggler).toBe('lock_busy');
    await holder.finish();
  });

  it('does not extend to detached work, nor to a waiter that the holder wakes', async () => {
    const { a, world } = await setUp();
    const release = gate();
    const inside = gate();
    const first = a.withLock('mine', {}, async () => {
      expect(await probe(a, 'mine')).toBe('lock_busy');
      await a.withLock('x', {}, () => (inside.open(), release.opened));
      await woken;
    });
    await inside.opened;
    const woken = a.withLock('x', {}, () => outcome(a.withLock('mine', { waitMs: 0 }, nothing)));
    await world.inQueue('mutex:x');
    release.open();
    expect(await woken).toBe('lock_busy');
    await first;
  });

  it('is refused once the lock is lost', async () => {
    const { a } = await setUp();
    let inner;
    const outer = a.withLock('x', { leaseMs: 700 }, async ({ signal }) => {
      await aborted(signal);
      inner = await outcome(a.withLock('x', {}, nothing));
    });
    expect([await outcome(outer), inner]).toEqual(['lock_lost', 'lock_lost']);
  });

  it('lets the holder of B take A, ahead of a waiter for both', async () => {
    const { a, b, world } = await setUp();
    const holderOfA = await enter((work) => a.withLock('A', {}, work));
    const both = await a.withLock('B', {}, async () => {
      const waiter = a.detached(() => begin((work) => b.withLock(['A', 'B'], {}, work)));
      await world.inQueue('mutex:A');
      await holderOfA.finish();
      expect(await outcome(a.withLock('A', { waitMs: 0 }, nothing))).toBe('ok');
      return waiter;
    });
    await both.finish();
  });
});
