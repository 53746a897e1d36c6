import { Logger } from '@nestjs/common';
import { createConnection } from 'mysql2/promise';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CacheService, MemoryTier } from '../../src/cache/index.js';
import { Overload } from '../../src/platform/overload.js';
import { type Shop, useShop } from '../support/shop.js';
import { times } from '../support/steps.js';
import { waitFor } from './library.js';
import { isStale } from './support.js';

const MENU = '/index/catalog.json';
/** With a search index, a list would not wait for the database. */
const ON_SQL = { SEED_DEMO: 'true', SEARCH_MAX_PRODUCTS: '0' };
const countersOf = (shop: Shop) => shop.app.get(CacheService).counters;

/** Every query of the table waits, until the returned function is called. */
async function block(shop: Shop, table: string) {
  const connection = await createConnection(shop.env.DATABASE_URL!);
  onTestFinished(() => connection.end());
  await connection.query(`LOCK TABLES ${table} WRITE`);
  return () => connection.query('UNLOCK TABLES');
}

async function menuPassesSlowSearches(shop: Shop, slots: number) {
  const unblock = await block(shop, 'product');
  const { loads } = countersOf(shop);
  const answered = vi.fn();
  const searches = times(24, (n) => shop.anyone.get(`/products?q=slow${n}`).then(answered));
  await waitFor(() => expect(countersOf(shop).loads).toBeGreaterThanOrEqual(loads + slots));

  await shop.admin.patch('/categories/1').send({ name: 'Edited' }).expect(200);
  await shop.anyone.get(MENU).expect(200).expect('Cache-Status', /miss/);
  expect(answered).not.toHaveBeenCalled();
  expect(countersOf(shop).loads).toBe(loads + slots + 1);
  await unblock();
  await Promise.all(searches);
}

describe('the service under load', () => {
  const shop = useShop('mysql', ON_SQL);

  test('24 slow searches leave the menu its load', () => menuPassesSlowSearches(shop, 4));

  test('the loads of clients that hung up are dropped, and counted', async () => {
    const unblock = await block(shop, 'product');
    const { loads } = countersOf(shop);
    const read = vi.spyOn(shop.app.get(CacheService), 'read');
    const clients = times(100, () => new AbortController());
    const asked = clients.map(({ signal }, n) =>
      fetch(`${shop.url}/products?limit=${n + 60}`, { signal }),
    );
    await waitFor(() => expect(read).toHaveBeenCalledTimes(100));
    for (const client of clients) client.abort();
    await Promise.allSettled([...asked, ...read.mock.results.map(({ value }) => value)]);
    read.mockRestore();
    await unblock();

    await shop.anyone.get('/products?limit=200').expect(200);
    expect(countersOf(shop).loads - loads).toBeLessThan(10);
    expect(shop.app.get(Overload).totals).not.toHaveProperty('cache_read_timeout');
    await shop.admin.get('/metrics').expect(/catalog_shed_total\{.*cache_load_dropped.*\} [1-9]/);
  });

  test('a failed refresh is logged and counted', async () => {
    const warn = vi.spyOn(Logger.prototype, 'warn');
    onTestFinished(() => warn.mockRestore());
    const [cache, read, err] = [
      shop.app.get(CacheService),
      { prefix: 'due', tags: [] },
      Error('no'),
    ];
    await cache.read(read, async () => 1);
    shop.app.get(MemoryTier).get('due')!.refreshAt = 0;
    // Redis must not have a copy that would do in place of the load.
    const { buckets } = shop.app.get(MemoryTier).get('due')!;
    await cache.invalidate(['all']);
    (buckets as number[]).length = 0;
    await cache.read(read, () => Promise.reject(err));
    await waitFor(() =>
      expect(warn).toHaveBeenCalledWith('Cache work failed: refresh', {
        prefix: 'due',
        err,
        times: 1,
      }),
    );
    await shop.admin.get('/metrics').expect(/catalog_cache_failures_total\{.*refresh.*\} 1/);
  });

  test('a busy database gets the last good copy, marked stale', async () => {
    const lastGood = await shop.anyone.get(MENU).expect(200);
    await shop.admin
      .post('/admin/cache/invalidate')
      .send({ tags: ['category'] })
      .expect(200);
    const unblock = await block(shop, 'category');
    const [menu] = await Promise.all([
      shop.anyone.get(MENU).expect(200, lastGood.body),
      shop.anyone.get('/categories/2').expect(503).expect('Retry-After', /\d/),
    ]);
    expect(isStale(menu)).toBe(true);
    await unblock();
    await waitFor(async () => expect(isStale(await shop.anyone.get(MENU))).toBe(false));
  });
});

describe('with more load slots than connections', () => {
  const shop = useShop('mysql', {
    ...ON_SQL,
    CACHE_MAX_LOADS: '100',
    DATABASE_POOL_SIZE: '5',
  });

  test('slow searches leave the menu a connection', () => menuPassesSlowSearches(shop, 2));
});
