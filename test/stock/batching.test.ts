import { describe, expect, test, vi } from 'vitest';
import { LockService } from '../../src/lock/index.js';
import { AvailabilityService } from '../../src/stock/availability.service.js';
import { StockCounters } from '../../src/stock/index.js';
import { StockService } from '../../src/stock/stock.service.js';
import { useShop } from '../support/shop.js';
import { blockRow, eventually, passTime, register, rowIsAwaited } from './support.js';
import { stockOf, tally, times } from './support.js';

describe('batches', () => {
  const shop = useShop('mysql', { STOCK_QUEUE_LIMIT: '80' });
  const counters = () => shop.app.get(StockCounters);
  const queued = (count: number) => eventually(() => counters().queueLength).toBe(count);
  const block = (sku: string) => blockRow(shop.env.DATABASE_URL!, sku);
  const awaited = (sku: string) => rowIsAwaited(shop.env.DATABASE_URL!, sku);

  test('a lock that is never released delays a sale, and does not stop it', async () => {
    await register(shop, { guarded: 1 });
    const locks = shop.app.get(LockService);
    const { busy } = locks.counters();
    const sale = await locks.withLock('stock:guarded', {}, () =>
      stockOf(shop).deduct({ guarded: 1 }),
    );
    expect([sale.status, locks.counters().busy - busy]).toEqual([201, 1]);
  });

  test('all that wait share one lock and one commit, and a refusal harms no neighbour', async () => {
    const stock = stockOf(shop);
    await register(shop, { hot: 21, side: 100 });
    const { id } = (await stock.reserve({ hot: 1 })).body;
    const before = { batches: counters().batches, locks: shop.app.get(LockService).counters() };
    const unblock = await block('hot');
    const answers = Promise.all([
      stock.step(id, 'confirm'),
      stock.deduct({ hot: 1, unknown: 1 }),
      ...times(15, () => stock.deduct({ hot: 1, side: 1 })),
      ...times(15, () => stock.reserve({ hot: 1, side: 1 })),
    ]);
    await queued(32);
    await unblock();
    expect(tally(await answers)).toEqual({ 200: 1, 201: 20, 404: 1, 409: 10 });
    expect(counters().batches - before.batches).toBe(1);
    expect(shop.app.get(LockService).counters().acquired - before.locks.acquired).toBe(1);
    const [onHand, reserved] = await stock.level('side');
    expect(onHand - reserved).toBe(80);
  });

  test('a blocked SKU holds up only the orders that need it', async () => {
    const stock = stockOf(shop);
    await register(shop, { busy: 9, free: 9, stuck: 9 });
    const [unblockBusy, unblockStuck] = [await block('busy'), await block('stuck')];
    const first = stock.deduct({ busy: 1 });
    await awaited('busy');
    // With no lane of its own yet, `stuck` is first met in a batch that has locked `free`.
    const both = stock.deduct({ free: 1, stuck: 1 });
    await awaited('stuck');
    expect((await stock.deduct({ free: 1 })).body.items).toMatchObject([{ onHand: 8 }]);
    expect(counters().queueLength).toBe(2);
    await Promise.all([unblockBusy(), unblockStuck()]);
    expect(tally([await first, await both])).toEqual({ 201: 2 });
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

  test('past its share of the queue a SKU gets 503 at once, and others still sell', async () => {
    const stock = stockOf(shop);
    await register(shop, { rush: 100, calm: 1 });
    await queued(0);
    const unblock = await block('rush');
    const admitted = Promise.all(times(40, () => stock.deduct({ rush: 1 })));
    await queued(40);
    const refused = await stock.deduct({ rush: 1 });
    expect([refused.status, refused.body.code]).toEqual([503, 'overloaded']);
    expect(refused.headers.get('retry-after')).toBe('1');
    expect((await stock.deduct({ calm: 1 })).status).toBe(201);
    await unblock();
    expect(tally(await admitted)).toEqual({ 201: 40 });
    expect(await stock.level('rush')).toEqual([60, 0]);
  });

  test('past the whole queue every SKU gets 503, until there is room again', async () => {
    const stock = stockOf(shop);
    // An order of 100 lines counts as ten, so four of them fill the share of its first SKU.
    const rest = Object.fromEntries(times(99, (n) => [`rest-${n}`, 1]));
    await register(shop, { first: 0, next: 0, quiet: 0, ...rest }, 'continue');
    await queued(0);
    const unblocks = [await block('first'), await block('next')];
    const admitted = [];
    for (const sku of ['first', 'next']) {
      admitted.push(stock.deduct({ [sku]: 1, ...rest }));
      await awaited(sku);
      admitted.push(...times(3, () => stock.deduct({ [sku]: 1, ...rest })));
      await queued(admitted.length);
    }
    expect((await stock.deduct({ quiet: 1 })).body.code).toBe('overloaded');
    await Promise.all(unblocks.map((unblock) => unblock()));
    expect(tally(await Promise.all(admitted))).toEqual({ 201: 8 });
    expect((await stock.deduct({ quiet: 1 })).status).toBe(201);
  });

  test('an operation still queued after five seconds gets 503, and leaves the queue', async () => {
    await register(shop, { overdue: 1 });
    const items = [{ sku: 'overdue', quantity: 1 }];
    // Nothing is awaited in between, so no other timer is faked and no batch can start.
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const sale = shop.app.get(StockService).apply('overdue', { kind: 'deduction', items });
    vi.advanceTimersByTime(5000);
    vi.useRealTimers();
    await expect(sale).rejects.toMatchObject({ status: 503, code: 'database_busy' });
    expect((await stockOf(shop).deduct({ overdue: 1 })).status).toBe(201);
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
