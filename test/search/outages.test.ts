import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { queryDatabase, startProxy, type TcpProxy } from '../../scripts/harness/index.js';
import { BinlogFollower } from '../../src/cache/index.js';
import { Rebuild } from '../../src/search/following/rebuild.js';
import { Labels } from '../../src/search/index/tables/labels.js';
import { isStale } from '../cache/support.js';
import { addProduct, get, namesOf, seed } from '../catalog/support.js';
import { freshDatabase, sharedMysql } from '../support/servers.js';
import { type Shop, startShop } from '../support/shop.js';
import { eventually, gate } from '../support/steps.js';
import { found, invalidate, reportOf, search } from './shop-support.js';

const product = (name: string, price: string) => {
  return { name, vendor: 'Acme', categoryIds: [1], variants: [{ sku: name, price }] };
};

describe('search, with the binary log and a database that can be lost', () => {
  let url: string;
  let proxy: TcpProxy;
  let shop: Shop;
  const sql = (text: string) => queryDatabase(url, text);
  const eventuallyFound = (query: object) =>
    eventually(async () => namesOf((await get(shop, '/search', query)).items));

  beforeAll(async () => {
    url = await freshDatabase();
    proxy = await startProxy((await sharedMysql()).port);
    shop = await startShop('mysql', { DATABASE_URL: proxy.route(url), BINLOG: 'true' });
    await seed(shop, [{ id: 1 }], [product('Anvil', '1'), product('Bell', '2')]);
    await vi.waitUntil(() => shop.app.get(BinlogFollower).following, 20_000);
  });
  afterAll(async () => {
    await shop.stop();
    await proxy.stop();
  });

  it('direct SQL reaches words, orders and facets, in the index and in SQL lists', async () => {
    await search(shop);
    await sql(`BEGIN; UPDATE product SET name = 'Éclair', vendor = 'Zenith' WHERE id = 1;
      UPDATE product_content SET tags = '["forged"]' WHERE product_id = 1;
      UPDATE product_variant SET price_e4 = 90000 WHERE product_id = 1; COMMIT`);
    for (const path of ['/search', '/products', '/admin/products']) {
      const names = (query: object) =>
        eventually(async () => namesOf((await get(shop, path, query)).items));
      await names({ q: 'eclair zenith forged' }).toEqual(['Éclair']);
      for (const query of [{ sort: 'name' }, { sort: 'price', categoryId: 1 }]) {
        await names(query).toEqual(['Bell', 'Éclair']);
      }
    }
    expect((await search(shop, { facets: 'tag' })).facets.tag).toEqual([
      { value: 'forged', count: 1 },
    ]);
  });

  it('so does TRUNCATE, and the keys of all products are repaired', async () => {
    await sql('TRUNCATE product_content');
    await eventuallyFound({ q: 'forged' }).toEqual([]);
    await eventually(() => get(shop, '/admin/products?q=forged')).toMatchObject({ items: [] });
  });

  it('a restore takes the index back with it', async () => {
    await eventually(() => sql('SELECT id FROM catalog_task')).toEqual([]);
    await sql('CREATE TABLE old_tags AS SELECT * FROM cache_tag');
    const { id } = await addProduct(shop, { name: 'Lost' });
    expect(await found(shop, { q: 'lost' })).toEqual(['Lost']);
    await sql(`SET SESSION sql_log_bin = 0; BEGIN; DELETE FROM product WHERE id = ${id};
      DELETE FROM cache_tag; INSERT INTO cache_tag SELECT * FROM old_tags; COMMIT`);
    await eventuallyFound({ q: 'lost' }).toEqual([]);
  });

  it('without the database it answers any query, marked stale, and then recovers', async () => {
    const list = await get(shop, '/products?sort=name');
    // It changes the page, which nobody asks for again before the outage.
    await addProduct(shop, product('Axe', '3'));
    await search(shop);
    proxy.cut();
    onTestFinished(() => proxy.heal());
    await eventually(async () => isStale(await shop.anyone.get('/search'))).toBe(true);
    const answer = await shop.anyone.get('/search?q=axe&facets=vendor').expect(200);
    expect([isStale(answer), namesOf(answer.body.items)]).toEqual([true, ['Axe']]);
    const copy = await shop.anyone.get('/products?sort=name').expect(200);
    expect([isStale(copy), copy.body]).toEqual([true, list]);

    proxy.heal();
    await eventually(async () => isStale(await shop.anyone.get('/search'))).toBe(false);
  });
});

describe('a replica', () => {
  async function start(env: Record<string, string>) {
    const shop = await startShop('sqlite', { LOG_LEVEL: 'silent', ...env });
    onTestFinished(shop.stop);
    return shop;
  }

  it('is not ready until its index is built, and serves the released routes meanwhile', async () => {
    const held = gate();
    const advance = vi.spyOn(Rebuild.prototype as any, 'advance');
    advance.mockImplementation(() => held.opened.then(() => false));
    const shop = await start({ SEED_DEMO: 'true', CACHE_WARM_ON_START: 'false' });
    onTestFinished(held.open);
    const [ready] = await Promise.all([
      shop.anyone.get('/health/ready').expect(503),
      shop.anyone.get('/health/live').expect(200),
      shop.anyone.get('/products?q=mug').expect(200, /Stoneware/),
    ]);
    expect(ready.body.code).toBe('index_building');

    const waiting = found(shop, { q: 'stoneware mug' });
    advance.mockRestore();
    held.open();
    expect(await waiting).toContain('Stoneware Mug');
    await shop.anyone.get('/health/ready').expect(200);
  });

  it('lets other work run while it takes in a large tree, and while it drops one', async () => {
    const SIZE = 10_000;
    const shop = await start({});
    await search(shop);
    const setText = vi.spyOn(Labels.prototype, 'setText');
    onTestFinished(() => setText.mockRestore());
    const fill = `WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < ${SIZE})
      INSERT INTO category (id, name) SELECT id, 'Küche ' || id FROM n`;

    for (const sql of [fill, 'UPDATE category SET visible = 0']) {
      await shop.sql(sql);
      setText.mockClear();
      const seen = new Set<number>();
      const otherWork = setInterval(() => seen.add(setText.mock.calls.length), 1);
      onTestFinished(() => clearInterval(otherWork));
      await invalidate(shop);
      await search(shop);
      await eventually(() => setText.mock.calls.length).toBeGreaterThanOrEqual(SIZE);
      expect([...seen].some((count) => count > 0 && count < SIZE)).toBe(true);
    }
  });

  it('with more products than its limit turns search off, and lists by SQL', async () => {
    const shop = await start({ SEARCH_MAX_PRODUCTS: '1' });
    await addProduct(shop, { name: 'One' });
    expect(await found(shop, {})).toEqual(['One']);
    await addProduct(shop, { name: 'Two' });
    expect((await shop.anyone.get('/search').expect(503)).body.code).toBe('search_off');
    expect(namesOf((await get(shop, '/products')).items)).toEqual(['One', 'Two']);
    expect(reportOf(shop)).toMatchObject({ state: 'off', products: 0 });
    await shop.anyone.get('/health/ready').expect(200);
  });

  it('indexes the rest of a row in which SQLite holds BLOBs for text', async () => {
    const shop = await start({});
    await addProduct(shop, { name: 'Plain' });
    const { id } = await addProduct(shop, { tags: ['binary'] });
    await shop.sql(
      `UPDATE product SET name = X'ff', vendor = X'ff', slug = X'ff' WHERE id = ${id}`,
    );
    await invalidate(shop);
    expect(await found(shop, {})).toEqual(['', 'Plain']);
    expect(await search(shop, { q: 'binary' })).toMatchObject({ total: 1 });
  });

  it('sees SQL that nothing announced, once CACHE_TTL_SECONDS have passed', async () => {
    const shop = await start({ CACHE_TTL_SECONDS: '1' });
    await search(shop);
    await shop.sql("INSERT INTO product (name) VALUES ('Unannounced')");
    await eventually(() => found(shop, {})).toEqual(['Unannounced']);
  });
});
