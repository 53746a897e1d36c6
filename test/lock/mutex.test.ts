import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { LockLostError } from '../../src/lock/index.js';
import { aborted, begin, enter, nothing, outcome, pause, probe, until } from './support/steps.js';
import { describeStores } from './support/world.js';

describeStores(
  'the mutex',
  (setUp) => {
    it('loses no update, where the same work without it does', async () => {
      const { a, b } = await setUp();
      let total = 0;
      const fences: number[] = [];
      const increment = async () => {
        const read = total;
        await pause(1);
        total = read + 1;
      };
      await Promise.all(Array.from({ length: 60 }, increment));
      expect(total).toBe(1);

      await Promise.all(
        Array.from({ length: 60 }, (_, i) =>
          (i % 2 ? a : b).withLock('x', {}, ({ fence }) => (fences.push(fence), increment())),
        ),
      );
      expect(total).toBe(61);
      expect(fences).toEqual([...new Set(fences)].sort((x, y) => x - y));
    });

    it('is free after work that returns early or throws', async () => {
      const { a, b } = await setUp();
      expect(await a.withLock('x', {}, () => 'cached')).toBe('cached');
      expect(await probe(b, 'x')).toBe('ok');
      const error = new Error('from the work');
      await expect(a.withLock('x', {}, () => Promise.reject(error))).rejects.toBe(error);
      expect(await probe(b, 'x')).toBe('ok');
    });

    it('ends a zero wait and a bounded one with LockBusyError, and counts them', async () => {
      const { a, b } = await setUp();
      const holder = await enter((work) => a.withLock('x', {}, work));
      expect(await probe(b, 'x')).toBe('lock_busy');
      const start = performance.now();
      await expect(b.withLock('x', { waitMs: 60 }, nothing)).rejects.toThrow(
        'Gave up on the lock "x" after waiting 60 ms',
      );
      expect(performance.now() - start).toBeGreaterThanOrEqual(60);
      expect(await probe(b, 'X')).toBe('ok');
      expect(b.counters()).toMatchObject({ busy: 2, unavailable: 0, lost: 0 });
      await holder.finish();
    });

    it('takes the lock from a holder whose fixed lease ran out, and tells it', async () => {
      const { a, b } = await setUp();
      const late = await enter<any>((work) => a.withLock('x', { leaseMs: 700 }, work));
      const next = await enter<any>((work) => b.withLock('x', {}, work));
      await aborted(late.hold.signal);
      expect(late.hold.signal.reason).toBeInstanceOf(LockLostError);
      expect(next.hold.fence).toBeGreaterThan(late.hold.fence);
      expect(await outcome(late.finish())).toBe('lock_lost');
      expect(await probe(a, 'x')).toBe('lock_busy');
      await next.finish();
      expect(a.counters().lost).toBe(1);
    });

    it('reports work that its signal interrupted as a lost lock', async () => {
      const { a } = await setUp();
      const call = a.withLock('x', { leaseMs: 100 }, ({ signal }) => sleep(1e6, 0, { signal }));
      await expect(call).rejects.toBeInstanceOf(LockLostError);
    });

    it('lets a cancelled waiter go, and keeps the queue behind it', async () => {
      const { a, b, world } = await setUp();
      const holder = await enter((work) => a.withLock('x', {}, work));
      const cancels = [1, 2, 3, 4].map(() => new AbortController());
      const calls = cancels.map(({ signal }) => outcome(b.withLock('x', { signal }, nothing)));
      await world.inQueue('mutex:x');
      cancels[0]!.abort('first');
      cancels[2]!.abort('third');
      await Promise.all([calls[0], calls[2]]);
      await holder.finish();
      expect(await Promise.all(calls)).toEqual(['first', 'ok', 'third', 'ok']);
      await expect(b.withLock('x', { signal: AbortSignal.abort('no') }, nothing)).rejects.toBe(
        'no',
      );
      await until(async () => (await world.leftovers()).length === 0);
    });

    it('leaves A free while [A, B] waits, and after it fails', async () => {
      const { a, b, world } = await setUp();
      const holder = await enter((work) => a.withLock('B', {}, work));
      expect(await probe(b, ['A', 'B'])).toBe('lock_busy');
      expect(await probe(a, 'A')).toBe('ok');
      const both = begin((work) => b.withLock(['A', 'B', 'A'], {}, work));
      await world.inQueue('mutex:B');
      await a.withLock('A', {}, nothing);
      await holder.finish();
      await both.entered;
      expect([await probe(a, 'A'), await probe(a, 'B')]).toEqual(['lock_busy', 'lock_busy']);
      await both.finish();
    });

    it('never deadlocks [A, B] against [B, A]', async () => {
      const { a, b } = await setUp();
      const calls = Array.from({ length: 40 }, (_, i) =>
        i % 2 ? a.withLock(['A', 'B'], {}, () => pause(1)) : b.withLock(['B', 'A'], {}, nothing),
      );
      expect(new Set(await Promise.all(calls.map(outcome)))).toEqual(new Set(['ok']));
    });

    it('runs best-effort work once: with the lock, without it, or past its loss', async () => {
      const { a, b } = await setUp();
      const names = Array.from({ length: 500 }, (_, i) => `sku ${i}`);
      const holder = await enter<any>((work) => a.withBestEffortLock(names, {}, work));
      expect(holder.hold.fence).toBeGreaterThan(0);
      const holds: unknown[] = [];
      await b.withBestEffortLock('sku 7', { waitMs: 5 }, (hold) => holds.push(hold));
      expect(holds).toEqual([undefined]);
      await holder.finish();

      const result = a.withBestEffortLock('x', { leaseMs: 50 }, async (hold) => {
        if (hold) await aborted(hold.signal);
        return 'kept';
      });
      expect(await result).toBe('kept');
    });

    it('does not run best-effort work again when it throws a lock error itself', async () => {
      const { a } = await setUp();
      let runs = 0;
      const call = a.withBestEffortLock('x', {}, () => {
        runs++;
        throw new LockLostError('another lock', 'a test');
      });
      expect([await outcome(call), runs]).toEqual(['lock_lost', 1]);
    });
  },
  { quorum: true },
);
