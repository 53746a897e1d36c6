import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { queryDatabase } from '../../scripts/harness/index.js';
import { BinlogFollower } from '../../src/cache/index.js';
import { CatalogEditor } from '../../src/catalog/catalog-editor.js';
import { addProduct, get } from '../catalog/support.js';
import { type Shop, startShop } from '../support/shop.js';
import { eventually, gate } from '../support/steps.js';
import { eventsOf, page } from './feed-support.js';

// Without Redis both replicas follow the log, and each change must still have one event.
const shops: Shop[] = [];
let shop: Shop;
const sql = (text: string) => queryDatabase(shop.env.DATABASE_URL!, text);

beforeAll(async () => {
  shop = await startShop('mysql', { BINLOG: 'true', REDIS_URL: undefined });
  shops.push(shop, await startShop('mysql', { ...shop.env, REDIS_URL: undefined }));
  await vi.waitUntil(() => shops.every(({ app }) => app.get(BinlogFollower).following), 20_000);
});
afterAll(() => Promise.all(shops.map((each) => each.stop())));

let marker = 1_000_000;

/** The log is read in order, so once a later change has its event, `work` has all of its own. */
async function eventsAfter(work: string | (() => PromiseLike<unknown>)) {
  const events = await eventsOf(shop, async () => {
    const { cursor: after } = await page(shop, { after: 'now' });
    await (typeof work === 'string' ? sql(work) : work());
    await sql(`INSERT INTO category (id, name) VALUES (${++marker}, 'Marker')`);
    const ids = async () => (await page(shop, { after })).items.map(({ data }) => data.id);
    await eventually(ids).toContain(marker);
  });
  return events.filter(([, data]) => data.id !== marker);
}

test('a category that is inserted, updated and deleted', async () => {
  const statements = {
    created: "INSERT INTO category (id, name) VALUES (7, 'Tea')",
    updated: "UPDATE category SET name = 'Teas' WHERE id = 7",
    deleted: 'DELETE FROM category WHERE id = 7',
  };
  for (const [change, statement] of Object.entries(statements)) {
    expect(await eventsAfter(statement)).toEqual([[`category.${change}`, { id: 7 }, null]]);
  }
});

test('a product, with the fields that changed in any of its tables', async () => {
  const product = { id: 7, slug: 'kite', skus: ['KITE'] };
  expect(
    await eventsAfter(`BEGIN; INSERT INTO product (id, name, slug) VALUES (7, 'Kite', 'kite');
      INSERT INTO product_variant (product_id, sku) VALUES (7, 'KITE');
      INSERT INTO product_content (product_id) VALUES (7); COMMIT`),
  ).toEqual([['product.created', product, null]]);
  expect(
    await eventsAfter(`BEGIN; UPDATE product SET name = 'Box kite', name_key = 'box' WHERE id = 7;
      UPDATE product_variant SET price_e4 = 10000 WHERE sku = 'KITE';
      UPDATE product_content SET description = 'Red' WHERE product_id = 7; COMMIT`),
  ).toEqual([
    ['product.updated', { ...product, changed: ['name', 'variants', 'description'] }, null],
  ]);
  expect(
    await eventsAfter(`SET SESSION binlog_row_image = MINIMAL;
      UPDATE product SET vendor = 'Acme' WHERE id = 7`),
  ).toEqual([['product.updated', { ...product, changed: ['vendor'] }, null]]);
  expect(
    await eventsAfter(`BEGIN; DELETE FROM product_variant WHERE product_id = 7;
      DELETE FROM product WHERE id = 7; COMMIT`),
  ).toEqual([['product.deleted', product, null]]);
});

test('a column that no field comes from has none, unless the log may hide another', async () => {
  const { id } = await addProduct(shop, { vendor: 'Acme' });
  expect(
    await eventsAfter(`UPDATE product SET keywords = 'other' WHERE id = ${id};
      UPDATE product_category SET price_key = 5`),
  ).toEqual([]);
  const [[, { changed }]] = await eventsAfter(`SET SESSION binlog_row_image = MINIMAL;
    UPDATE product SET vendor = NULL WHERE id = ${id}`);
  expect(changed).toContain('vendor');
});

test('its event waits for a write that holds the guard, while its invalidation does not', async () => {
  const { id, slug, variants } = await addProduct(shop);
  const identity = { id, slug, skus: [variants[0].sku] };
  const [locked, held] = [gate(), gate()];
  const events = await eventsAfter(async () => {
    const deletion = shop.app.get(CatalogEditor).edit(null, async (tx) => {
      locked.open();
      await held.opened;
      await tx.query('DELETE FROM product WHERE id = ?', [id]);
      return { result: undefined, events: [{ type: 'product.deleted', data: identity }] };
    });
    await locked.opened;
    await sql(`UPDATE product SET name = 'Direct' WHERE id = ${id}`);
    await eventually(() => get(shop, `/products/${id}`)).toMatchObject({ name: 'Direct' });
    held.open();
    await deletion;
  });
  // Read without the guard, the product would have had an update too.
  expect(events).toEqual([['product.deleted', identity, null]]);
});

test('our own write has one event', async () => {
  const events = await eventsAfter(() => addProduct(shop));
  expect(events).toEqual([['product.created', expect.anything(), 'settings:admin']]);
});

test('what is rolled back, changes nothing or is not the catalog has none', async () => {
  const events = await eventsAfter(`BEGIN; DELETE FROM product; ROLLBACK;
    UPDATE product SET name = name; ANALYZE TABLE product; TRUNCATE user`);
  expect(events).toEqual([]);
});

test('what cannot be named is a reset', async () => {
  const reset = [['catalog.reset', {}, null]];
  // A reset stands for every change that is read with it, a marker included, so there is none here.
  const resetAfter = (statement: string) =>
    eventsOf(shop, async () => {
      const { cursor: after } = await page(shop, { after: 'now' });
      await sql(statement);
      await eventually(async () => (await page(shop, { after })).items).not.toEqual([]);
    });
  expect(await resetAfter('TRUNCATE product_category')).toEqual(reset);
  const digit = `(${[...Array(8).keys()].map((n) => `SELECT ${n}`).join(' UNION ')})`;
  const manyRows = ['a', 'b', 'c', 'd', 'e'].map((name) => `${digit} ${name}`).join();
  expect(await resetAfter(`INSERT INTO product (name) SELECT 'Bulk' FROM ${manyRows}`)).toEqual(
    reset,
  );
});
