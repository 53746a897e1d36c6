import { randomUUID } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { CacheCounters, CacheService, MemoryTier } from '../../src/cache/index.js';
import { LockService } from '../../src/lock/index.js';
import { Database } from '../../src/platform/database/database.js';
import { describeShop } from '../support/shop.js';
import { gate, times } from '../support/steps.js';

const SETTINGS = { CACHE_MAX_LOADS: '3', CACHE_MEMORY_MB: '1', CACHE_JITTER_PERCENT: '20' };

describeShop(
  'CacheService',
  (shop) => {
    const cache = () => shop.app.get(CacheService);
    const memory = () => shop.app.get(MemoryTier);
    const entry = (policy = {}) => ({ prefix: randomUUID(), tags: ['thing:1'], ...policy });
    const waitFor = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

    /** Reads `source.value`, then waits at a gate before it returns what it read. */
    function heldLoader(source: { value: string }) {
      const [read, release] = [gate(), gate()];
      const load = async () => {
        const { value } = source;
        read.open();
        await release.opened;
        return value;
      };
      return { load, hasRead: read.opened, release: release.open };
    }

    test.each([0, false, '', [], null])('%j is a hit', async (value) => {
      const [read, load] = [entry(), vi.fn(async () => value)];
      await cache().read(read, load);
      const again = await cache().read(read, load);
      expect([again.value, again.source, load.mock.calls.length]).toEqual([value, 'memory', 1]);
    });

    test('null has a TTL of its own, and 0 turns its caching off', async () => {
      const brief = entry({ nullTtlSeconds: 5 });
      await cache().read(brief, async () => null);
      expect(memory().get(brief.prefix)!.expiresAt - performance.now()).toBeLessThanOrEqual(5000);

      const [never, load] = [entry({ nullTtlSeconds: 0 }), vi.fn(async () => null)];
      await cache().read(never, load);
      await cache().read(never, load);
      expect(load).toHaveBeenCalledTimes(2);
    });

    test('10,000 callers share one load', async () => {
      const [read, load] = [entry(), vi.fn(async () => 'value')];
      const answers = await Promise.all(times(10_000, () => cache().read(read, load)));
      expect(new Set(answers.map(({ value }) => value))).toEqual(new Set(['value']));
      expect(load).toHaveBeenCalledOnce();
    });

    test("a loader's error reaches its waiters and is not cached", async () => {
      const [read, load] = [entry(), vi.fn(() => Promise.reject(new Error('broken')))];
      const failures = await Promise.allSettled(times(20, () => cache().read(read, load)));
      expect(failures.map((each: any) => each.reason.message)).toEqual(Array(20).fill('broken'));
      expect(load).toHaveBeenCalledOnce();
      expect((await cache().read(read, async () => 'mended')).value).toBe('mended');
    });

    test('a read after a write does not take the result of an older flight', async () => {
      const [read, source] = [entry(), { value: 'old' }];
      const held = heldLoader(source);
      const before = cache().read(read, held.load);
      await held.hasRead;
      source.value = 'new';
      await cache().invalidate(['thing:1']);
      // A read of another key brings the clock up to date, so the next one joins the flight at once.
      await cache().read(entry(), async () => 0);
      const after = cache().read(read, async () => source.value);
      await new Promise(setImmediate);
      held.release();
      expect([(await before).value, (await after).value]).toEqual(['old', 'new']);
    });

    test('a read near expiry is a hit, and its refresh cannot undo a write', async () => {
      const [read, source] = [entry(), { value: 'old' }];
      await cache().read(read, async () => source.value);
      // Ages the entry in both tiers: this replica's copy is due, and the shared one is gone.
      await cache().invalidate(['thing:1']);
      const aged = { ...memory().get(read.prefix)!, buckets: [], refreshAt: 0 };
      memory().set(read.prefix, aged);

      const held = heldLoader(source);
      expect((await cache().read(read, held.load)).source).toBe('memory');
      await held.hasRead;
      source.value = 'new';
      await cache().invalidate(['thing:1']);
      held.release();
      await waitFor(() => expect(memory().get(read.prefix)).not.toBe(aged));
      expect((await cache().read(read, async () => source.value)).value).toBe('new');
    });

    test('an entry that nobody reads expires', async () => {
      const read = entry({ ttlSeconds: 0.1 });
      await cache().read(read, async () => 'first');
      const { expiresAt } = memory().get(read.prefix)!;
      await waitFor(() => expect(performance.now()).toBeGreaterThan(expiresAt));
      expect((await cache().read(read, async () => 'second')).value).toBe('second');
    });

    test('entries loaded together expire apart, and within their TTL', async () => {
      const reads = times(60, () => entry({ ttlSeconds: 1000 }));
      await Promise.all(reads.map((read) => cache().read(read, async () => 1)));
      const left = reads.map(({ prefix }) => memory().get(prefix)!.expiresAt - performance.now());
      expect(Math.max(...left)).toBeLessThanOrEqual(1_000_000);
      expect(Math.min(...left)).toBeGreaterThan(780_000);
      expect(Math.max(...left) - Math.min(...left)).toBeGreaterThan(100_000);
    });

    test('no more than CACHE_MAX_LOADS loads run at once', async () => {
      const release = gate();
      const load = vi.fn(() => release.opened);
      const answers = times(10, () => cache().read(entry(), load));
      await waitFor(() => expect(load).toHaveBeenCalledTimes(3));
      await cache().invalidate([]);
      expect(load).toHaveBeenCalledTimes(3);
      release.open();
      await Promise.all(answers);
      expect(load).toHaveBeenCalledTimes(10);
    });

    test('a waiter has a deadline; the load goes on', async () => {
      const [read, held] = [entry(), heldLoader({ value: 'late' })];
      await expect(cache().read(read, held.load)).rejects.toMatchObject({ code: 'cache_timeout' });
      held.release();
      expect((await cache().read(read, async () => 'loaded twice')).value).toBe('late');
    });

    test('a write voids the entries whose tags overlap its own, and no others', async () => {
      const tags = ['thing', 'thing:1', 'thing:2', 'other'];
      const reads = tags.map((tag) => entry({ tags: [tag] }));
      const reloaded = async () => {
        const answers = await Promise.all(reads.map((read) => cache().read(read, async () => 1)));
        return tags.filter((_, index) => answers[index].source === 'database');
      };
      const voidedBy = (written: string[]) => cache().invalidate(written).then(reloaded);
      await reloaded();
      expect(await voidedBy(['thing:1'])).toEqual(['thing', 'thing:1']);
      expect(await voidedBy(['thing'])).toEqual(['thing', 'thing:1', 'thing:2']);
      expect(await voidedBy(times(5000, (n) => `thing:${n + 2}`))).toContain('thing:2');
      expect(await voidedBy(['all'])).toEqual(tags);
      expect(await voidedBy([])).toEqual([]);
    });

    test('memory stays within its size', async () => {
      const { loads } = shop.app.get(CacheCounters);
      for (let n = 0; n < 30; n++) await cache().read(entry(), async () => 'x'.repeat(100_000));
      expect(shop.app.get(CacheCounters).loads).toBe(loads + 30);
      expect(memory().size.entries).toBeLessThanOrEqual(10);
    });

    test('a cached read or a new lock inside a transaction is refused', async () => {
      const inTransaction = (work: () => Promise<unknown>) =>
        shop.app.get(Database).transaction(work);
      await expect(inTransaction(() => cache().read(entry(), async () => 1))).rejects.toThrow(
        /cached read must come before/,
      );
      await expect(
        inTransaction(() => shop.app.get(LockService).withLock('name', {}, async () => 1)),
      ).rejects.toThrow(/lock must come before/);
    });
  },
  SETTINGS,
);
