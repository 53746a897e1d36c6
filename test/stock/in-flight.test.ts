import { afterAll, beforeAll, expect, test } from 'vitest';
import { createConnection } from 'mysql2/promise';
import { startProxy, type TcpProxy } from '../../scripts/harness/index.js';
import { StockCounters } from '../../src/stock/index.js';
import { keyedOperation } from '../../src/stock/operations/operation.js';
import { SaleScreen } from '../../src/stock/sales/sale-screen.js';
import { sharedMysql } from '../support/servers.js';
import { startShop, type Shop } from '../support/shop.js';
import { HOUR, saleOf } from './sale-support.js';
import {
  blockRow,
  eventually,
  register,
  rowIsAwaited,
  statementWaits,
  stockOf,
} from './support.js';

let shop: Shop;
let wire: TcpProxy;
let databaseUrl: string;

beforeAll(async () => {
  const mysql = await sharedMysql();
  wire = await startProxy(mysql.port);
  databaseUrl = await mysql.createDatabase();
  shop = await startShop('mysql', { DATABASE_URL: wire.route(databaseUrl) });
});
afterAll(() => shop.stop().then(() => wire.stop()));

const counters = () => shop.app.get(StockCounters);

/** An order skips the screen for a moment after its sale was seen open. */
function ordersAreScreened(line: { sku: string; quantity: number }) {
  const order = keyedOperation('any', { kind: 'deduction', items: [line] }, null);
  return eventually(() => shop.app.get(SaleScreen).isLikelyRefused(order)).toBe(true);
}

test('a refusal needs no row lock and no commit', async () => {
  await register(shop, { gone: 9, empty: 1, early: 9, late: 9 });
  const sales = {
    gone: await saleOf(shop, 'gone', { quota: 1 }),
    empty: await saleOf(shop, 'empty'),
    early: await saleOf(shop, 'early', { startsIn: HOUR }),
    late: await saleOf(shop, 'late', { endsIn: -1 }),
  };
  await Promise.all([sales.gone.buy(1), sales.empty.buy(1)]);
  const { batches } = counters();
  const codes = [];
  for (const [sku, sale] of Object.entries(sales)) {
    await blockRow(databaseUrl, sku);
    codes.push((await sale.buy(1)).body.code);
  }
  expect(codes).toEqual(['sale_sold_out', 'insufficient_stock', 'sale_not_started', 'sale_ended']);
  expect(counters()).toMatchObject({ batches, lockFreeRefusals: 4 });
});

test('the retry of an order that takes the last unit wins, while that order is in flight', async () => {
  await register(shop, { last: 9 });
  const sale = await saleOf(shop, 'last', { quota: 1 });
  const write = wire.intercept({
    match: 'INSERT INTO stock_operation',
    onReply: true,
    action: 'hold',
  });
  const first = sale.buy(1, { key: 'last' });
  await write.hit;
  await ordersAreScreened(sale.line(1));
  const retry = sale.buy(1, { key: 'last' });
  await eventually(() => counters().queueLength).toBe(2);
  expect((await sale.buy(1)).body.code).toBe('sale_sold_out');
  write.release();
  expect(await retry).toMatchObject({ status: 201, replayed: true, body: (await first).body });
});

test('so does a retry after the end, while its first try is written and not committed', async () => {
  await register(shop, { slow: 9 });
  const sale = await saleOf(shop, 'slow');
  // The batch appends its events last, so this stops it just before its commit.
  const other = await createConnection({ uri: databaseUrl, allowPublicKeyRetrieval: true });
  await other.query('LOCK TABLES event_outbox READ');
  const first = sale.buy(1, { key: 'slow' });
  await statementWaits(databaseUrl, 'INSERT INTO event_outbox%');
  await sale.end();
  await ordersAreScreened(sale.line(1));
  const retry = sale.buy(1, { key: 'slow' });
  await Promise.race([retry, eventually(() => counters().queueLength).toBe(2)]);
  expect((await sale.buy(1)).body.code).toBe('sale_ended');
  await other.end();
  expect(await retry).toMatchObject({ status: 201, body: (await first).body });
});

test('an order whose write is delayed past the end is refused, as its retry was', async () => {
  await register(shop, { delayed: 9 });
  const sale = await saleOf(shop, 'delayed');
  const lock = wire.intercept({ match: /'delayed'.*FOR UPDATE/s, action: 'hold' });
  const write = wire.intercept({ match: 'INSERT INTO stock_operation', action: 'hold' });
  const first = sale.buy(1, { key: 'delayed' });
  await lock.hit;
  const endsAt = Date.now() + 500;
  await shop.sql('UPDATE stock_sale SET ends_at = ? WHERE id = ?', [endsAt, sale.id]);
  lock.release();
  // A machine that stalls until the end has the order refused without a write.
  await Promise.race([write.hit, first]);
  await ordersAreScreened(sale.line(1));
  await eventually(Date.now).toBeGreaterThan(endsAt);
  expect((await sale.buy(1, { key: 'delayed' })).body.code).toBe('sale_ended');
  write.release();
  expect((await first).body.code).toBe('sale_ended');
  expect(await stockOf(shop).level('delayed')).toEqual([9, 0]);
});

test('an order that waits for its row is judged by the terms that it then finds', async () => {
  await register(shop, { waiting: 9 });
  const sale = await saleOf(shop, 'waiting');
  const unblock = await blockRow(databaseUrl, 'waiting');
  const order = sale.buy(1);
  await rowIsAwaited(databaseUrl, 'waiting');
  await sale.end();
  await unblock();
  expect((await order).body.code).toBe('sale_ended');
});

test('two sales that share a SKU with no stock row cannot both be made', async () => {
  const results = await Promise.allSettled([saleOf(shop, 'rowless'), saleOf(shop, 'rowless')]);
  const refused = results.filter((result) => result.status === 'rejected');
  expect(refused).toMatchObject([{ reason: { code: 'sale_overlaps' } }]);
});

test('a location that is deleted while a batch stocks it gets no units', async () => {
  const stock = stockOf(shop);
  await register(shop, { stranded: 1 });
  await stock.post('locations', { code: 'doomed', name: 'Doomed' });
  const write = wire.intercept({ match: 'REPLACE INTO stock_level', action: 'hold' });
  const transfer = stock.transfer({ stranded: 1 }, { from: 'default', to: 'doomed' });
  await write.hit;
  await shop.service.delete('/stock/locations/doomed').expect(204);
  write.release();
  expect((await transfer).body.code).toBe('location_not_found');
});

test('a location that is stocked while it is being deleted stays', async () => {
  const stock = stockOf(shop);
  await register(shop, { rescued: 1 });
  await stock.post('locations', { code: 'spared', name: 'Spared' });
  const deletion = wire.intercept({ match: 'DELETE FROM stock_level', action: 'hold' });
  const answer = shop.service.delete('/stock/locations/spared').then(({ body }) => body.code);
  await deletion.hit;
  await stock.transfer({ rescued: 1 }, { from: 'default', to: 'spared' });
  deletion.release();
  expect(await answer).toBe('location_not_empty');
});
