import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { queryDatabase, startProxy } from '../../scripts/harness/index.js';
import { LockService } from '../../src/lock/index.js';
import { Database } from '../../src/platform/database/database.js';
import { Overload } from '../../src/platform/overload.js';
import { AvailabilityService } from '../../src/stock/availability.service.js';
import { BatchWriter } from '../../src/stock/batching/batch-writer.js';
import { Scheduler } from '../../src/stock/batching/scheduler.js';
import { StockCounters } from '../../src/stock/index.js';
import { keyedOperation } from '../../src/stock/operations/operation.js';
import { sharedMysql } from '../support/servers.js';
import { startShop, useShop } from '../support/shop.js';
import { eventually, times } from '../support/steps.js';
import { blockRow, findings, passTime, register, rowIsAwaited } from './support.js';
import { stockOf, tally } from './support.js';

describe('batches', () => {
  const shop = useShop('mysql', { STOCK_QUEUE_LIMIT: '80' });
  const counters = () => shop.app.get(StockCounters);
  const shed = (reason: string) => shop.app.get(Overload).totals[reason] ?? 0;
  const block = (sku: string) => blockRow(shop.env.DATABASE_URL!, sku);
  const awaited = (sku: string) => rowIsAwaited(shop.env.DATABASE_URL!, sku);

  /** Without HTTP, so that orders made in one go arrive together. */
  function sell(skus: string[], arrivedAt?: number) {
    const items = skus.map((sku) => ({ sku, quantity: 1 }));
    const operation = keyedOperation(crypto.randomUUID(), { kind: 'deduction', items }, null);
    return shop.app
      .get(Scheduler)
      .submit(operation, arrivedAt)
      .then(
        () => ({ status: 201 }),
        (problem) => problem,
      );
  }
  const heat = (...skus: string[]) => Promise.all(times(4, () => sell(skus)));

  test('a quiet SKU takes no Redis lock, and a hot one sells without a lock that it cannot get', async () => {
    await register(shop, { guarded: 9 });
    const locks = shop.app.get(LockService);
    const { busy } = locks.counters();
    await locks.withLock('stock-turn', {}, async () => {
      expect(tally(await heat('guarded'))).toEqual({ 201: 4 });
      expect(locks.counters().busy - busy).toBe(0);
      expect((await sell(['guarded'])).status).toBe(201);
      expect(locks.counters().busy - busy).toBe(1);
    });
  });

  test('carts that overlap share one lock and one commit, and a refusal harms no neighbour', async () => {
    const skus = times(6, (n) => `sale-${n}`);
    await register(shop, { ...Object.fromEntries(skus.map((sku) => [sku, 100])), scarce: 2 });
    await heat(...skus);
    const before = { batches: counters().batches, locks: shop.app.get(LockService).counters() };
    const answers = await Promise.all([
      sell(['sale-0', 'unknown']),
      ...times(5, (n) => sell([skus[n]!, 'scarce'])),
      ...times(30, (n) => sell([skus[n % 6]!, skus[(n + 1 + (n % 5)) % 6]!])),
    ]);
    expect(tally(answers)).toEqual({ 201: 32, 404: 1, 409: 3 });
    expect(counters().batches - before.batches).toBe(1);
    expect(shop.app.get(LockService).counters().acquired - before.locks.acquired).toBe(1);
    expect(await findings(shop)).toEqual([]);
  });

  test('a blocked SKU holds up only the orders that need it', async () => {
    const stock = stockOf(shop);
    await register(shop, { free: 9, popular: 9, stuck: 9 });
    const unblock = await block('stuck');
    const both = stock.deduct({ free: 1, stuck: 1 });
    await awaited('stuck');
    expect((await stock.deduct({ free: 1 })).body.items).toMatchObject([{ onHand: 8 }]);
    // A hot SKU shares the blocked order's queue.
    await heat('popular');
    expect((await sell(['popular'])).status).toBe(201);
    expect(counters().queueLength).toBe(1);
    await unblock();
    expect((await both).status).toBe(201);
  });

  test('a stuck row does not stop batches from waiting for other rows', async () => {
    await register(shop, { frozen: 9, brief: 9 });
    const timeouts = counters().rowWaitTimeouts;
    const [thaw, unblock] = [await block('frozen'), await block('brief')];
    const stuck = sell(['frozen']);
    await eventually(() => counters().rowWaitTimeouts).toBeGreaterThan(timeouts);
    const write = vi.spyOn(shop.app.get(BatchWriter), 'write');
    onTestFinished(() => write.mockRestore());
    const other = sell(['brief']);
    const firstWait = () =>
      write.mock.calls.find(
        ([batch, wait]) => wait && batch.some(({ skus }) => skus[0] === 'brief'),
      );
    await eventually(firstWait).toBeDefined();
    expect(firstWait()![1]!.skus).toContain('brief');
    await Promise.all([unblock(), thaw()]);
    expect(tally([await stuck, await other])).toEqual({ 201: 2 });
  });

  test('an order with an unknown SKU and a blocked one is refused for the unknown one', async () => {
    await register(shop, { 'a-blocked': 1 });
    const unblock = await block('a-blocked');
    const answer = sell(['a-blocked', 'z-unknown']);
    await awaited('a-blocked');
    await unblock();
    expect(await answer).toMatchObject({ status: 404, message: 'There is no sku "z-unknown".' });
  });

  test('an order fails at its own deadline, and takes no younger one with it', async () => {
    await register(shop, { overdue: 5 });
    const [late, timeouts] = [shed('stock_deadline'), counters().rowWaitTimeouts];
    const unblock = await block('overdue');
    const [old, young] = [sell(['overdue'], performance.now() - 4000), sell(['overdue'])];
    expect(await old).toMatchObject({ status: 503, code: 'database_busy' });
    await eventually(() => counters().rowWaitTimeouts).toBeGreaterThan(timeouts);
    await unblock();
    expect((await young).status).toBe(201);
    expect(shed('stock_deadline') - late).toBe(1);
  });

  test('checkout goes on while other work has every connection of the pool', async () => {
    const stock = stockOf(shop);
    await register(shop, { reachable: 2 });
    let finish!: () => void;
    const finished = new Promise<void>((resolve) => (finish = resolve));
    let holding = 0;
    const hold = () => (holding++, finished);
    const work = times(10, () => shop.app.get(Database).read(hold, { timeoutMs: 60_000 }));
    await eventually(() => holding).toBe(10);
    const { id } = (await stock.reserve({ reachable: 1 })).body;
    const answers = [await stock.step(id, 'confirm'), await stock.deduct({ reachable: 1 })];
    finish();
    await Promise.all(work);
    expect(tally(answers)).toEqual({ 200: 1, 201: 1 });
  });

  test("a blocked SKU does not hold up another's expiry", async () => {
    const stock = stockOf(shop);
    await register(shop, { early: 1, late: 1 });
    await stock.reserve({ early: 1 }, { ttlSeconds: 10 });
    await stock.reserve({ late: 1 }, { ttlSeconds: 20 });
    const unblock = await block('early');
    passTime(shop, 10);
    await awaited('early');
    passTime(shop, 10);
    await eventually(() => stock.level('late')).toEqual([1, 0]);
    expect(counters().operations.expire.failed).toBe(0);
    await unblock();
    await eventually(() => stock.level('early')).toEqual([1, 0]);
  });

  test('a backlog of expiries takes no place in the queue', async () => {
    await register(shop, { abandoned: 400 });
    for (let round = 0; round < 10; round++) {
      await Promise.all(
        times(40, () => stockOf(shop).reserve({ abandoned: 1 }, { ttlSeconds: 5 })),
      );
    }
    const { applied } = counters().operations.expire;
    const unblock = await block('abandoned');
    passTime(shop, 5);
    await awaited('abandoned');
    expect(counters().queueLength).toBe(0);
    await unblock();
    await eventually(() => counters().operations.expire.applied - applied).toBe(400);
    expect(await stockOf(shop).level('abandoned')).toEqual([400, 0]);
  });

  test('past their half of the queue hot SKUs get 503 at once, and others still sell', async () => {
    const stock = stockOf(shop);
    await register(shop, { rush: 100, calm: 1 });
    const full = shed('stock_queue_full');
    const unblock = await block('rush');
    const admitted = Promise.all(times(40, () => sell(['rush'])));
    await awaited('rush');
    const refused = await stock.deduct({ rush: 1 });
    expect([refused.status, refused.body.code]).toEqual([503, 'overloaded']);
    expect(refused.headers.get('retry-after')).toBe('1');
    expect(shed('stock_queue_full') - full).toBe(1);
    expect((await stock.deduct({ calm: 1 })).status).toBe(201);
    await unblock();
    expect(tally(await admitted)).toEqual({ 201: 40 });
    expect(await stock.level('rush')).toEqual([60, 0]);
  });

  test('past the whole queue every SKU gets 503, until there is room again', async () => {
    // An order of 100 lines counts as ten.
    const skus = times(100, (n) => `rest-${n}`);
    await register(shop, Object.fromEntries([...skus, 'quiet'].map((sku) => [sku, 9])));
    const admitted = Promise.all(times(8, () => sell(skus)));
    expect((await sell(['quiet'])).code).toBe('overloaded');
    expect(tally(await admitted)).toEqual({ 201: 8 });
    expect((await sell(['quiet'])).status).toBe(201);
  });

  test('a sale and a confirmation leave a column that this version does not know', async () => {
    const stock = stockOf(shop);
    await register(shop, { extended: 2 });
    const { id } = (await stock.reserve({ extended: 1 })).body;
    const tables = ['stock_item', 'stock_reservation'];
    const sql = (text: string) => queryDatabase(shop.env.DATABASE_URL!, text);
    for (const table of tables)
      await sql(`ALTER TABLE ${table} ADD later INT; UPDATE ${table} SET later = 7`);
    expect(tally([await stock.step(id, 'confirm'), await stock.deduct({ extended: 1 })])).toEqual({
      200: 1,
      201: 1,
    });
    for (const table of tables)
      expect(await sql(`SELECT DISTINCT later FROM ${table}`)).toEqual([{ later: 7 }]);
  });

  test('availability shows a sale after a second, even if the process stalled for it', async () => {
    const ask = () => shop.app.get(AvailabilityService).of(['stalled']);
    await register(shop, { stalled: 1 });
    expect(await ask()).toEqual({ stalled: true });
    await stockOf(shop).deduct({ stalled: 1 });
    await ask();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
    expect(await ask()).toEqual({ stalled: false });
  });
});

test('a batch makes two round trips', async () => {
  const mysql = await sharedMysql();
  const wire = await startProxy(mysql.port);
  const shop = await startShop('mysql', { DATABASE_URL: wire.route(await mysql.createDatabase()) });
  onTestFinished(() => shop.stop().then(() => wire.stop()));
  await register(shop, { a: 5, b: 5 });
  const sent = await wire.requestsDuring(async () => {
    expect((await stockOf(shop).reserve({ a: 1, b: 2 })).status).toBe(201);
  });
  const ofBatch = sent.filter((text) => !text.includes('event_feed'));
  expect(ofBatch.filter((text) => /TRANSACTION;|stock_item|INSERT|COMMIT$/.test(text))).toEqual([
    expect.stringMatching(/START TRANSACTION;.*FOR UPDATE.*stock_operation/s),
    expect.stringMatching(/INSERT INTO stock_operation.*stock_movement.*event_outbox.*COMMIT$/s),
  ]);
});
