import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { createConnection } from 'mysql2/promise';
import { startProxy, type TcpProxy } from '../../scripts/harness/index.js';
import { Scheduler } from '../../src/stock/batching/scheduler.js';
import { StockCounters } from '../../src/stock/index.js';
import { keyedOperation } from '../../src/stock/operations/operation.js';
import { SaleScreen } from '../../src/stock/sales/sale-screen.js';
import { sharedMysql } from '../support/servers.js';
import { startShop, type Shop } from '../support/shop.js';
import { eventually } from '../support/steps.js';
import { HOUR, saleOf } from './sale-support.js';
import { blockRow, register, rowIsAwaited, statementWaits, stockOf } from './support.js';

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

test('nor does that of an order for more than a selling sale has left', async () => {
  await register(shop, { odd: 9 });
  const sale = await saleOf(shop, 'odd', { quota: 3 });
  await sale.buy(2);
  const { batches } = counters();
  for (let n = 0; n < 5; n++) expect((await sale.buy(2)).body.code).toBe('sale_sold_out');
  expect(counters().batches).toBe(batches);
});

test('an order does not take a unit that its own batch frees, which its retry could not see', async () => {
  await register(shop, { freed: 9 });
  const sale = await saleOf(shop, 'freed', { perCustomer: 1 });
  const { id } = (await sale.hold(1, { customer: 'al' })).body;
  const scheduler = shop.app.get(Scheduler);
  const skipsScreen = vi.spyOn(shop.app.get(SaleScreen), 'isLikelyRefused').mockReturnValue(false);
  const release = { request: { kind: 'release' as const }, skus: ['freed'], reservationId: id };
  const order = { kind: 'deduction' as const, items: [sale.line(1)], options: { customer: 'al' } };
  const together = [{ ...release, actor: null }, keyedOperation('freed', order, null)];
  const answers = Promise.allSettled(together.map((operation) => scheduler.submit(operation)));
  skipsScreen.mockRestore();
  expect(await answers).toMatchObject([
    { status: 'fulfilled' },
    { reason: { code: 'customer_limit' } },
  ]);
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

test('a sale that waits for its rows to be ended ends when it has them', async () => {
  await register(shop, { stopped: 9 });
  const { id } = await saleOf(shop, 'stopped');
  const unblock = await blockRow(databaseUrl, 'stopped');
  const ending = shop.admin
    .patch(`/flash-sales/${id}`)
    .send({ endsAt: 'now' })
    .then(({ body }) => body);
  await statementWaits(databaseUrl, "%'stopped'%FOR UPDATE");
  const stillSelling = Date.now();
  await unblock();
  expect(Date.parse((await ending).endsAt)).toBeGreaterThanOrEqual(stillSelling);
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

test('a change of a location that an import is stocking gives up, so that batches do not queue', async () => {
  await register(shop, { arriving: 1 });
  await stockOf(shop).post('locations', { code: 'busy', name: 'Busy' });
  const importing = await createConnection({ uri: databaseUrl, allowPublicKeyRetrieval: true });
  onTestFinished(() => importing.destroy());
  await importing.query('BEGIN');
  await importing.query(`INSERT INTO stock_level (sku, location, on_hand, reserved, unshipped)
    VALUES ('arriving', 'busy', 0, 0, 0)`);
  const rename = () => shop.service.patch('/stock/locations/busy').send({ name: 'Calm' });
  await rename().expect(503, /is being stocked/);
  await importing.rollback();
  await rename().expect(200, /Calm/);
});
