import { expect, it } from 'vitest';
import type { LockService } from '../../src/lock/index.js';
import { begin, enter, nothing, outcome, pause, until } from './support/steps.js';
import { describeStores, stopTheClock } from './support/world.js';

const BUSY = 'lock_busy';

/** Whether a stranger could read, and write, right now. */
const access = (locks: LockService) =>
  locks.detached(async () => ({
    read: await outcome(locks.withReadLock('x', { waitMs: 0 }, nothing)),
    write: await outcome(locks.withWriteLock('x', { waitMs: 0 }, nothing)),
  }));

describeStores('the read-write lock', (setUp) => {
  it('lets readers share, and a writer exclude both', async () => {
    const { a, b, world } = await setUp();
    const readers = await Promise.all(
      [a, a, b].map((locks) => enter((work) => locks.withReadLock('x', { waitMs: 0 }, work))),
    );
    for (const reader of readers) {
      expect(await access(b)).toEqual({ read: 'ok', write: BUSY });
      await reader.finish();
    }
    expect(await a.withWriteLock('x', {}, () => access(b))).toEqual({ read: BUSY, write: BUSY });
    expect(await world.leftovers()).toEqual([]);
  });

  it('admits all waiting readers together, even those behind another writer', async () => {
    const { a, b, world } = await setUp();
    stopTheClock();
    const first = await enter((work) => a.withWriteLock('x', {}, work));
    const early = begin((work) => a.withReadLock('x', {}, work));
    await world.inQueue('read-write:x', 1);
    await pause(2);
    const second = begin((work) => b.withWriteLock('x', {}, work));
    await world.inQueue('read-write:x', 2);
    const late = [a, a, b, b].map((locks) => begin((work) => locks.withReadLock('x', {}, work)));
    await world.inQueue('read-write:x', 3);
    await pause(2);
    await first.finish();

    const readers = [early, ...late];
    await Promise.all(readers.map(({ entered }) => entered));
    expect(second.inside).toBe(false);
    await Promise.all([...readers, second].map(({ finish }) => finish()));
  });

  it('lets a writer in under a constant stream of overlapping readers', async () => {
    const { a, b, world } = await setUp();
    let reader = begin((work) => a.withReadLock('x', {}, work));
    await reader.entered;
    const writer = begin((work) => b.withWriteLock('x', {}, work));
    await world.inQueue('read-write:x');
    await pause(2);
    expect(await access(a)).toEqual({ read: BUSY, write: BUSY });

    const previous = reader;
    reader = begin((work) => a.withReadLock('x', {}, work));
    await world.inQueue('read-write:x', 2);
    await previous.finish();
    await writer.entered;
    expect(reader.inside).toBe(false);
    await Promise.all([writer.finish(), reader.finish()]);
  });

  it('admits the readers behind a writer that gives up', async () => {
    const { a, b, world } = await setUp();
    stopTheClock();
    const holder = await enter((work) => a.withReadLock('x', {}, work));
    const cancel = new AbortController();
    const writer = outcome(b.withWriteLock('x', { signal: cancel.signal }, nothing));
    await world.inQueue('read-write:x', 1);
    await pause(2);
    const reader = outcome(a.withReadLock('x', {}, nothing));
    await world.inQueue('read-write:x', 2);
    cancel.abort('gave up');
    expect([await writer, await reader]).toEqual(['gave up', 'ok']);
    await holder.finish();
  });

  it('lets a reader re-enter past a waiting writer, but refuses its upgrade', async () => {
    const { a, b, world } = await setUp();
    const writer = await a.withReadLock('x', {}, async () => {
      const waiting = a.detached(() => begin((work) => b.withWriteLock('x', {}, work)));
      await world.inQueue('read-write:x');
      expect(await outcome(a.withReadLock('x', { waitMs: 0 }, nothing))).toBe('ok');
      expect(await outcome(a.withWriteLock('x', {}, nothing))).toBe('lock_upgrade');
      return waiting;
    });
    await writer.finish();
  });

  it('lets a writer write again, read, and downgrade', async () => {
    const { a, b, world } = await setUp();
    await a.withWriteLock('x', {}, async ({ downgrade }) => {
      await a.withReadLock('x', { waitMs: 0 }, () => a.withWriteLock('x', { waitMs: 0 }, nothing));
      const inner = a.withWriteLock('x', {}, (hold) => hold.downgrade());
      await expect(inner).rejects.toThrow('Only the sole holder');
      expect(await access(b)).toEqual({ read: BUSY, write: BUSY });

      await downgrade();
      await downgrade();
      expect(await access(b)).toEqual({ read: 'ok', write: BUSY });
      expect(await outcome(a.withWriteLock('x', {}, nothing))).toBe('lock_upgrade');
    });
    expect(await access(b)).toEqual({ read: 'ok', write: 'ok' });
    await until(async () => (await world.leftovers()).length === 0);
  });

  it('never shows a reader half of a write', async () => {
    const { a, b } = await setUp();
    const pair = [0, 0];
    const write = async () => {
      const next = ++pair[0]!;
      await pause(1);
      pair[1] = next;
    };
    const read = async () => {
      const [left] = pair;
      await pause(1);
      expect(pair).toEqual([left, left]);
    };
    const client = async (locks: LockService, offset: number) => {
      for (let turn = offset; turn < offset + 15; turn++) {
        await (turn % 3 ? locks.withReadLock('x', {}, read) : locks.withWriteLock('x', {}, write));
      }
    };
    await Promise.all([a, a, a, b, b, b].map(client));
    expect(pair).toEqual([30, 30]);
  });
});
