import { parse } from 'csv-parse/sync';
import { beforeAll, describe, expect, test } from 'vitest';
import { useShop, type Backend, type Shop } from '../support/shop.js';
import { contentsOf, fillAtRandom } from './catalogs.js';
import { exported, KINDS } from './support.js';

/** ROUND_TRIP_SEED picks other catalogs. */
const SEED = Number(process.env.ROUND_TRIP_SEED ?? 16);

async function importInto({ admin }: Shop, kind: string, file: Buffer) {
  const { status, body } = await admin.post(`/imports/${kind}`).type('text/csv').send(file);
  expect(body.errors ?? status).toBe(200);
  return body;
}

describe.each<[Backend, number]>([
  ['sqlite', SEED],
  ['mysql', SEED + 1],
])('a random catalog on %s, exported', (backend, seed) => {
  const [shop, empty] = [useShop(backend), useShop(backend)];
  const files: Record<string, Buffer> = {};

  beforeAll(async () => {
    await fillAtRandom(shop, seed, 50);
    const variants = [{ sku: 'OWED', price: '1', inventoryPolicy: 'continue' }];
    await shop.admin.post('/products').send({ name: 'Backordered', variants }).expect(201);
    const order = { items: [{ sku: 'OWED', quantity: 3 }] };
    await shop.admin
      .post('/stock/deductions')
      .set('idempotency-key', 'owed')
      .send(order)
      .expect(201);
    await shop.sql("INSERT INTO product (name) VALUES ('No slug and no variant')");
    for (const kind of KINDS) files[kind] = await exported(shop, kind);
  });

  test('has no cell that a spreadsheet would run or shorten', () => {
    const cells = KINDS.flatMap((kind) => parse(files[kind]!, { bom: true }).flat());
    expect(cells.filter((cell) => cell.startsWith("'=")).length).toBeGreaterThan(10);
    expect(cells.filter((cell) => /^(\s*[=+@＝]|-(?!\d+$)|0\d+$|\d{12,}$)/.test(cell))).toEqual([]);
  });

  test('gives an empty shop the same catalog and stock', async () => {
    // The empty shop's own exports have no rows, and import all the same.
    for (const kind of KINDS) await importInto(shop, kind, await exported(empty, kind));

    for (const kind of KINDS) await importInto(empty, kind, files[kind]!);
    const expected = await contentsOf(shop);
    expect(expected.products).toHaveLength(52);
    expect(expected.stock.length).toBeGreaterThan(100);
    expect(await contentsOf(empty)).toEqual(expected);
  });

  test('changes nothing in the same shop, and makes no event', async () => {
    const { cursor } = (await shop.admin.get('/events?after=now').expect(200)).body;
    const ledger = await shop.sql('SELECT COUNT(*) AS n FROM stock_movement');
    for (const kind of KINDS) {
      expect(await importInto(shop, kind, files[kind]!)).toMatchObject({ created: 0, updated: 0 });
    }
    expect(await shop.sql('SELECT COUNT(*) AS n FROM stock_movement')).toEqual(ledger);

    // Events come in order, so any of the imports would come before this one.
    await shop.admin.post('/categories').send({ name: 'Last' }).expect(201);
    const { items } = (await shop.admin.get('/events').query({ after: cursor, waitMs: 8000 })).body;
    expect(items).toMatchObject([{ type: 'category.created' }]);
  });
});
