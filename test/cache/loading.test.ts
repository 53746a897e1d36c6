import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startRedisProxy, tempFolder } from '../../scripts/harness/index.js';
import {
  Cacheable,
  CachedTables,
  type CacheService,
  hashOfCode,
  type LoadContext,
  withReadSignal,
} from '../../src/cache/index.js';
import { RedisTier } from '../../src/cache/tiers/redis-tier.js';
import { sharedRedisLayout } from '../support/servers.js';
import { gate, times } from '../support/steps.js';
import { openCache, sharing, waitFor } from './library.js';

const entry = (prefix: string, key?: number, policy = {}) => ({ prefix, key, tags: [], ...policy });
const passing = (moment: number) => waitFor(() => expect(Date.now()).toBeGreaterThan(moment));
const busy = () => Promise.reject(Object.assign(new Error('busy'), { code: 'SQLITE_BUSY' }));

describe('plain values', () => {
  test('are the same on a miss and a hit, and no caller can change them', async () => {
    const { cache } = await openCache();
    const loaded = { list: [{ n: 1 }], at: new Date(0) };
    const read = () => cache.getOrLoad(entry('a'), async () => loaded);
    const first = await read();
    loaded.list[0].n = 2;
    expect(() => (first.list[0].n = 3)).toThrow(TypeError);
    expect(first).toEqual({ list: [{ n: 1 }], at: '1970-01-01T00:00:00.000Z' });
    expect(await read()).toBe(first);
  });

  test('mistakes are refused by name', async () => {
    await expect(openCache({ ...sharing(), version: undefined })).rejects.toThrow(/version is/);
    await expect(openCache({ maxLoads: 0 })).rejects.toThrow(/maxLoads must be/);
    const { cache } = await openCache();
    const read = entry('a', 1, { ttlSeconds: NaN });
    await expect(cache.getOrLoad(read, async () => 1)).rejects.toThrow(/ttlSeconds must be/);
    expect(() => cache.currentTransaction).toThrow(/is for a @CacheEvict/);
    class Keyless {
      constructor(readonly cache: CacheService) {}
      @Cacheable({ prefix: 'keyless', tags: () => [] })
      async find(id: number) {
        return id;
      }
    }
    await expect(async () => new Keyless(cache).find(1)).rejects.toThrow(/keyless needs a key/);
  });

  test('builds share entries only if their code is the same', async () => {
    const folder = tempFolder('code');
    onTestFinished(folder.remove);
    const shared = sharing();
    let clock;
    const answers = [];
    for (const [n, code] of ['one', 'one', 'two'].entries()) {
      await writeFile(join(folder.path, 'shape.js'), code);
      const build = await openCache({
        ...shared,
        ...(clock && { clock }),
        version: hashOfCode(folder.path),
      });
      clock = build.clock;
      answers.push(await build.cache.getOrLoad(entry('a'), async () => n));
    }
    expect(answers).toEqual([0, 0, 2]);
  });
});

describe('load slots', () => {
  test('three slow caches leave a slot for a fourth', async () => {
    const { cache } = await openCache();
    const release = gate();
    const slow = [];
    for (const [prefix, running] of Object.entries({ a: 4, b: 6, c: 7 })) {
      slow.push(...times(24, (n) => cache.getOrLoad(entry(prefix, n), () => release.opened)));
      await waitFor(() => expect(cache.counters.loads).toBe(running));
    }
    expect(await cache.getOrLoad(entry('menu'), async () => 'menu')).toBe('menu');
    release.open();
    expect(await Promise.all(slow)).toHaveLength(72);
  });

  test('loads that 3,000 readers have left are dropped, but not one that is still awaited', async () => {
    const { cache, shed } = await openCache({ readTimeoutMs: 60_000 });
    const release = gate();
    const read = (n: number) =>
      cache.getOrLoad(entry('page', n), () => release.opened.then(() => n));
    const clients = times(3000, () => new AbortController());
    const left = Promise.allSettled(
      clients.map(({ signal }, n) => withReadSignal(signal, () => read(n))),
    );
    const awaited = read(2999);
    await waitFor(() => expect(cache.counters.loads).toBe(4));
    for (const client of clients) client.abort('gone');
    release.open();
    expect(new Set((await left).map(({ status }) => status))).toEqual(new Set(['rejected']));
    expect([await awaited, cache.counters.loads]).toEqual([2999, 5]);
    expect(shed).toEqual(Array(2995).fill({ reason: 'load_dropped', prefix: 'page' }));
    expect(await read(100)).toBe(100);
  });

  test('eight loaders that each read another entry all finish', async () => {
    const { cache } = await openCache();
    const [allRunning, results] = [gate(), times(8, (n) => n)];
    const inner = (n: number) => cache.getOrLoad(entry('inner', n), async () => n);
    const outer = results.map((n) =>
      cache.getOrLoad(entry(`outer${n}`), () => allRunning.opened.then(() => inner(n))),
    );
    await waitFor(() => expect(cache.counters.loads).toBe(8));
    // Half of the inner loads are already waiting for a slot when the loaders join them.
    const waiting = times(4, inner);
    await new Promise(setImmediate);
    allRunning.open();
    expect(await Promise.all(outer)).toEqual(results);
    await Promise.all(waiting);

    // No slot was lost or made up on the way.
    const release = gate();
    const later = times(12, (n) => cache.getOrLoad(entry(`later${n}`), () => release.opened));
    await waitFor(() => expect(cache.counters.loads).toBe(16 + 8));
    release.open();
    await Promise.all(later);
  });
});

test('a failing refresh is tried once in 207 reads, reported, and tried again later', async () => {
  const { cache, memory, failures } = await openCache();
  await cache.getOrLoad(entry('a'), async () => 'first');
  const held = memory.get('a')!;
  const error = new Error('broken');
  const failing = vi.fn(() => Promise.reject(error));
  // Far enough into the backoff that a slow machine does not outlast it.
  Object.assign(held, { refreshAt: 0, failedRefreshes: 4 });
  for (let n = 0; n < 207; n++) {
    expect(await cache.getOrLoad(entry('a'), failing)).toBe('first');
    await new Promise(setImmediate);
  }
  expect(failing).toHaveBeenCalledOnce();
  expect(failures).toEqual([{ operation: 'refresh', prefix: 'a', error }]);
  expect(held.refreshAt - performance.now()).toBeLessThan(16_000);

  held.refreshAt = 0;
  await waitFor(async () => expect(await cache.getOrLoad(entry('a'), async () => 2)).toBe(2));
});

describe('what a loader says of its value', () => {
  test('its tags, and those of the entries that it read, void it on every replica', async () => {
    const shared = sharing();
    const a = await openCache(shared);
    const b = await openCache({ ...shared, clock: a.clock });
    let loads = 0;
    const read = ({ cache }: typeof a) =>
      cache.getOrLoad(entry('outer'), async ({ addTags }) => {
        addTags('brand:1');
        await cache.getOrLoad(entry('inner', 1, { tags: ['price:1'] }), async () => 0);
        return ++loads;
      });
    const after = async (tag: string) => {
      await a.cache.invalidate([tag]);
      return [await read(a), await read(b)];
    };
    expect(await after('other')).toEqual([1, 1]);
    expect(await after('brand:2')).toEqual([1, 1]);
    expect(await after('brand:1')).toEqual([2, 2]);
    expect(await after('price:1')).toEqual([3, 3]);
  });

  test('no tier, outer entry or stale copy has it after validUntil', async () => {
    const proxy = await startRedisProxy(sharedRedisLayout());
    const shared = sharing();
    const a = await openCache({ ...shared, ...proxy.address });
    onTestFinished(proxy.stop);
    const b = await openCache({ ...shared, clock: a.clock });
    const c = await openCache({ ...shared, clock: a.clock });
    const boundary = Date.now() + 1200;
    let isOver = false;
    const policy = entry('price', 1, { staleIfDown: true });
    const price = async ({ validUntil }: LoadContext) => {
      if (isOver) return 'regular';
      // The database's clock is a minute behind ours.
      validUntil(boundary - 60_000, Date.now() - 60_000);
      return 'sale';
    };
    const page = () => b.cache.getOrLoad(entry('page'), () => b.cache.getOrLoad(policy, price));

    // The entry reaches Redis late, which must not prolong it.
    const store = proxy.intercept({ match: '"sale"', action: 'hold' });
    void store.hit.then(() => setTimeout(store.release, 300));
    await a.cache.getOrLoad(policy, price);
    await page();

    await passing(boundary);
    isOver = true;
    await expect(c.cache.getOrLoad(policy, busy)).rejects.toThrow('busy');
    await expect(a.cache.getOrLoad(policy, busy)).rejects.toThrow('busy');
    const { loads } = b.cache.counters;
    expect(await Promise.all(times(50, page))).toEqual(Array(50).fill('regular'));
    expect(b.cache.counters.loads).toBe(loads + 2);
  });

  test('a read after validUntil does not take the result of a load from before it', async () => {
    const { cache } = await openCache();
    const [hasRead, release] = [gate(), gate()];
    const before = cache.getOrLoad(entry('price'), async ({ validUntil }) => {
      validUntil(Date.now());
      hasRead.open();
      return release.opened.then(() => 'sale');
    });
    await hasRead.opened;
    await cache.getOrLoad(entry('other'), async () => 0);
    const after = cache.getOrLoad(entry('price'), async () => 'regular');
    await new Promise(setImmediate);
    release.open();
    expect([await before, await after]).toEqual(['sale', 'regular']);
  });

  test('a loader is never given a stale copy to build on', async () => {
    const { cache } = await openCache();
    const inner = entry('inner', 1, { tags: ['price'], staleIfDown: true });
    await cache.getOrLoad(inner, async () => 'old');
    await cache.invalidate(['price']);
    expect((await cache.read(inner, busy)).source).toBe('stale');
    const outer = cache.getOrLoad(entry('outer'), () => cache.getOrLoad(inner, busy));
    await expect(outer).rejects.toThrow('busy');
  });
});

test.each([100, 900])('with Redis %i ms slow, a miss soon asks it nothing', async (ms) => {
  const proxy = await startRedisProxy(sharedRedisLayout());
  const { app, cache } = await openCache({ ...sharing(), ...proxy.address });
  onTestFinished(proxy.stop);
  const redis = app.get(RedisTier);
  proxy.delay(ms);
  let n = 0;
  await waitFor(async () => {
    await Promise.all(times(4, () => cache.getOrLoad(entry('early', n++), async () => 1)));
    expect(redis.usable).toBe(false);
  });

  const asked = vi.fn();
  void proxy.intercept({ match: 'late:', action: 'hold' }).hit.then(asked);
  for (let key = 0; key < 20; key++) await cache.getOrLoad(entry('late', key), async () => 1);
  expect(asked).not.toHaveBeenCalled();
});

describe('mishaps', () => {
  test('a loader that never ends is given up, and its key loads again', async () => {
    const { cache } = await openCache({ readTimeoutMs: 50, maxLoads: 1 });
    const never = () => new Promise(() => {});
    await expect(cache.getOrLoad(entry('hung'), never)).rejects.toMatchObject({ status: 503 });
    await waitFor(async () => expect(await cache.getOrLoad(entry('hung'), async () => 1)).toBe(1));
  });

  test('a read under its own signal still adds its tags to the loader around it', async () => {
    const { cache } = await openCache();
    let value = 1;
    const inner = () => cache.getOrLoad({ prefix: 'inner', tags: ['thing:1'] }, async () => value);
    const outer = () =>
      cache.getOrLoad(entry('outer'), () => withReadSignal(new AbortController().signal, inner));
    expect(await outer()).toBe(1);
    value = 2;
    await cache.invalidate(['thing:1']);
    expect(await outer()).toBe(2);
  });

  test('a hook that throws changes nothing for the reader', async () => {
    const onShed = () => expect.unreachable();
    const { cache } = await openCache({ readTimeoutMs: 50, onShed });
    const release = gate();
    onTestFinished(() => release.open());
    const read = cache.getOrLoad(entry('slow'), () => release.opened);
    await expect(read).rejects.toMatchObject({ code: 'cache_timeout' });
  });

  test('an id filter that cannot be built is not tried again by each read', async () => {
    const { cache } = await openCache();
    const count = vi.fn(busy);
    const filter = cache.idFilter('thing', { count, idsAfter: busy });
    for (let id = 1; id < 20; id++) expect(await filter.rulesOut(id)).toBe(false);
    expect(count).toHaveBeenCalledOnce();
  });

  test('a changed row whose id is text voids its whole table', () => {
    const tables = new CachedTables(['zip']);
    const tags = [7, '7', '007', '1e3', '', null].map((id) => tables.tagOfRow('zip', { id }));
    expect(tags).toEqual(['zip:7', 'zip:7', 'zip', 'zip', 'zip', 'zip']);
  });
});
