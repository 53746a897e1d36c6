import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startProxy, type TcpProxy } from '../../scripts/harness/index.js';
import { freshDatabase, sharedMysql } from '../support/servers.js';
import { type Shop, startShop, useShop } from '../support/shop.js';
import { addProduct, behindOurBack, get, namesOf, seed } from './support.js';

const MENU = '/index/catalog.json';

describe('the catalog in the cache', () => {
  let databaseUrl: string;
  let proxy: TcpProxy;
  let shop: Shop;

  beforeAll(async () => {
    databaseUrl = await freshDatabase();
    proxy = await startProxy((await sharedMysql()).port);
    shop = await startShop('mysql', { DATABASE_URL: proxy.route(databaseUrl), BINLOG: 'true' });
    const product = (name: string) => {
      return { name, categoryIds: [2], variants: [{ sku: name, price: '1' }] };
    };
    await seed(shop, [{ id: 1 }, { id: 2, parentId: 1 }], [product('One'), product('Two')]);
  });

  afterAll(async () => {
    await shop.stop();
    await proxy.stop();
  });

  /** The statements that read the catalog's tables while these paths are fetched. */
  async function readsFor(...paths: string[]) {
    const fetchAll = async () =>
      void (await Promise.all(paths.map((path) => shop.anyone.get(path))));
    const statements = await (await sharedMysql()).statementsDuring(databaseUrl, fetchAll);
    return statements.filter((sql) => /FROM (category|product)/.test(sql));
  }

  it('loads a cold menu with one SELECT, under either of its paths', async () => {
    await behindOurBack(shop);
    const paths = Array(10).fill([MENU, '/index/json/catalog.json']).flat();
    expect(await readsFor(...paths)).toEqual([expect.stringMatching(/^SELECT .* FROM category /)]);
  });

  it('writes a product through, and leaves the menu and other products cached', async () => {
    const untouched = [MENU, '/categories', '/products/2'];
    await readsFor(...untouched, '/products?categoryId=1');
    await shop.admin.patch('/products/1').send({ name: 'Uno' }).expect(200);
    expect(await readsFor(...untouched, '/products/1')).toEqual([]);
    expect((await get(shop, '/products/1')).name).toBe('Uno');
    expect(namesOf((await get(shop, '/products?categoryId=1')).items)).toEqual(['Uno', 'Two']);
  });

  it('turns away absent ids without a query, but not a new product', async () => {
    await shop.anyone.get('/products/3').expect(404);
    const absent = Array.from({ length: 50 }, (_, n) => `/products/${1000 + n}`);
    expect((await readsFor(...absent)).length).toBeLessThan(5);
    await addProduct(shop);
    await shop.anyone.get('/products/3').expect(200);
  });

  it('warms the entries that a visit starts with', async () => {
    await behindOurBack(shop);
    await shop.admin.post('/admin/cache/warm').expect(200);
    const hot = [MENU, '/categories', '/categories?depth=1', '/products', '/products?categoryId=1'];
    expect(await readsFor(...hot)).toEqual([]);
  });

  it.each([
    ['/categories/2', "UPDATE category SET name = 'Direct' WHERE id = 1", 'Direct'],
    ['/products/2', "UPDATE product SET name = 'Direct' WHERE id = 2", 'Direct'],
    ['/products/2', "UPDATE product_content SET description = 'Told' WHERE product_id = 2", 'Told'],
    ['/products/2', "UPDATE product_variant SET price_e4 = 75000 WHERE sku = 'Two'", '"7.50"'],
    [
      '/products/2',
      "INSERT INTO product_extra (product_id, external_id) VALUES (2, 'ERP-2')",
      'ERP-2',
    ],
    [
      '/products/2',
      "INSERT INTO product_variant_extra (product_id, sku, weight_grams) VALUES (2, 'Two', 9)",
      '"weightGrams":9',
    ],
    ['/products/2', 'DELETE FROM product_category WHERE product_id = 2', '"categoryIds":[]'],
  ])('follows the binary log: %s after %s', async (path, sql, expected) => {
    const read = async () => (await shop.anyone.get(path)).text;
    expect(await read()).not.toContain(expected);
    await shop.sql(sql);
    await expect.poll(read, { timeout: 30_000 }).toContain(expected);
  });

  it('answers every public read from the last good copy while the database is down', async () => {
    const paths = [MENU, '/categories', '/categories/1', '/products?q=uno', '/products/1'];
    const bodies = await Promise.all(paths.map((path) => get(shop, path)));
    proxy.cut();
    const status = async (path: string) => (await shop.anyone.get(path)).headers['cache-status'];
    await expect.poll(() => status(MENU), { timeout: 30_000 }).toContain('detail=stale');
    for (const [index, path] of paths.entries()) {
      expect(await status(path)).toContain('detail=stale');
      expect(await get(shop, path)).toEqual(bodies[index]);
    }
    await shop.admin.get('/admin/products/1').expect(503);
    proxy.heal();
  });
});

// A shop of its own: the binary log, or another test's write, would cover for a missing tag.
describe("a write's tags", () => {
  const shop = useShop('sqlite');

  it('void every cached answer that the write changes', async () => {
    await seed(shop, [{ id: 1 }]);
    const shows = async (text: string, ...paths: string[]) => {
      const answers = await Promise.all(paths.map((path) => shop.anyone.get(path)));
      return answers.map((answer) => answer.text.includes(text));
    };
    const product = { name: 'Made', categoryIds: [1], variants: [{ sku: 'new', price: '1' }] };
    for (const [kind, id, fields, lists] of [
      ['/categories', 2, { name: 'Made', parentId: 1 }, [MENU, '/categories']],
      ['/products', 1, product, ['/products', '/products?categoryId=1']],
    ] as const) {
      const paths = [`${kind}/${id}`, ...lists];
      expect(await shows('Made', ...paths)).toEqual([false, false, false]);
      await shop.admin.post(kind).send(fields).expect(201);
      expect(await shows('Made', ...paths)).toEqual([true, true, true]);
      await shop.admin.patch(`${kind}/${id}`).send({ name: 'Renamed' }).expect(200);
      expect(await shows('Renamed', ...paths)).toEqual([true, true, true]);
      await shop.admin.delete(`${kind}/${id}`).expect(204);
      expect(await shows('Renamed', ...paths)).toEqual([false, false, false]);
    }
  });
});
