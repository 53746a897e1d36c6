import { expect, test } from 'vitest';
import { AvailabilityService } from '../../src/stock/availability.service.js';
import { StockCounters } from '../../src/stock/index.js';
import { foldLedger } from '../../src/stock/retention/fold-ledger.js';
import type { Shop } from '../support/shop.js';
import { eventually, times } from '../support/steps.js';
import { HOUR, saleOf } from './sale-support.js';
import { codeOf, findings, retainNothing, passTime, register, stockOf, tally } from './support.js';

export function sales(shop: Shop) {
  const eventsOf = async (type: string) =>
    (await shop.admin.get(`/events?types=${type}&limit=200`)).body.items.map((e: any) => e.data);

  test('the quota decides how many sell at the price, and the rest sell as usual', async () => {
    await register(shop, { quota: 50 });
    const sale = await saleOf(shop, 'quota', { quota: 5 });
    const answers = await Promise.all(times(30, () => sale.buy(1)));
    expect(tally(answers)).toEqual({ 201: 5, 409: 25 });
    for (const { status, body } of answers) {
      const won = { items: [{ flashSaleId: sale.id, unitPrice: '5.00' }] };
      expect(body).toMatchObject(status === 201 ? won : { code: 'sale_sold_out' });
    }
    expect(await sale.counts()).toMatchObject({ held: 0, sold: 5, remaining: 0, soldOut: true });
    expect((await stockOf(shop).deduct({ quota: 1 })).body.items[0]).not.toHaveProperty(
      'unitPrice',
    );
    await eventually(() => eventsOf('flash_sale.sold_out')).toEqual([
      { id: sale.id, sku: 'quota' },
    ]);
  });

  test('with less on hand than quota, stock decides', async () => {
    await register(shop, { few: 2 });
    const sale = await saleOf(shop, 'few', { quota: 5 });
    expect((await sale.buy(2)).status).toBe(201);
    expect(await codeOf(sale.buy(1))).toBe('insufficient_stock');
    expect(await sale.counts()).toMatchObject({ remaining: 3, soldOut: true });
  });

  test('a count, a write-off and an import that empty a SKU say that it has sold out', async () => {
    const stock = stockOf(shop);
    const ways = {
      counted: () => stock.count({ counted: 0 }),
      broken: () => stock.adjust({ broken: -2 }),
      imported: () =>
        shop.admin.post('/imports/stock').type('text/csv').send('sku,quantity\nimported,0'),
    };
    for (const [sku, empty] of Object.entries(ways)) {
      await shop.admin.post('/products').send({ name: sku, variants: [{ sku, price: '9' }] });
      await stock.count({ [sku]: 2 });
      const { id } = await saleOf(shop, sku);
      await empty();
      await eventually(() => eventsOf('flash_sale.sold_out')).toContainEqual({ id, sku });
    }
  });

  test("a limit counts a customer's held and sold units over all orders", async () => {
    await register(shop, { limited: 50 });
    const sale = await saleOf(shop, 'limited', { perCustomer: 2 });
    expect((await sale.buy(1)).body).toMatchObject({
      status: 400,
      errors: [{ field: 'customer' }],
    });
    expect(await codeOf(sale.buy(3, { customer: 'ann' }))).toBe('customer_limit');
    const orders = times(20, (n) => (n % 2 ? sale.buy : sale.hold)(1, { customer: 'ann' }));
    expect(tally(await Promise.all(orders))).toEqual({ 201: 2, 409: 18 });
    expect((await sale.buy(2, { customer: 'Ann' })).body.customer).toBe('Ann');
  });

  test('the window is judged by the database, and a hold and a retry outlast it', async () => {
    await register(shop, { timed: 9 });
    const sale = await saleOf(shop, 'timed', { startsIn: HOUR });
    passTime(shop, 3601);
    expect(await codeOf(sale.buy(1))).toBe('sale_not_started');
    await sale.start();
    const [won, held] = [await sale.buy(1, { key: 'timed' }), await sale.hold(1)];
    await sale.end();
    expect(await codeOf(sale.buy(1))).toBe('sale_ended');
    expect(await sale.buy(1, { key: 'timed' })).toMatchObject({ replayed: true, body: won.body });
    const confirmed = await stockOf(shop).step(held.body.id, 'confirm');
    expect(confirmed.body.items).toMatchObject([{ unitPrice: '5.00' }]);
    expect(await sale.counts()).toMatchObject({ held: 0, sold: 2 });
  });

  test('a cart is taken whole or not at all, and a refusal lists each bad line', async () => {
    const stock = stockOf(shop);
    await register(shop, { offered: 3, short: 0 });
    const sale = await saleOf(shop, 'offered', { quota: 2, perCustomer: 2 });
    const order = (...items: object[]) =>
      stock.post('deductions', { items, customer: 'bo' }, crypto.randomUUID());
    const plain = (sku: string, quantity: number) => ({ sku, quantity });
    expect(await codeOf(order(sale.line(1), plain('short', 1)))).toBe('insufficient_stock');
    expect(await codeOf(order(sale.line(2), plain('offered', 2)))).toBe('insufficient_stock');
    expect((await order(sale.line(3), { ...sale.line(1), sku: 'short' })).body).toMatchObject({
      status: 404,
      errors: [{ code: 'sale_sold_out' }, { code: 'flash_sale_not_found' }],
    });
    const { body } = await order(sale.line(1), plain('offered', 1), sale.line(1));
    expect(body.items).toMatchObject([
      { quantity: 2, unitPrice: '5.00' },
      { quantity: 1, onHand: 0 },
    ]);
  });

  test.each(['deny', 'untracked'] as const)(
    'release and expiry give back once: %s',
    async (policy) => {
      const stock = stockOf(shop);
      await register(shop, { [`back ${policy}`]: 9 }, policy);
      const sale = await saleOf(shop, `back ${policy}`, { quota: 2, perCustomer: 2 });
      const hold = async (ttlSeconds: number) =>
        (await sale.hold(1, { customer: 'cy', ttlSeconds })).body.id;
      const [released, expired] = [await hold(900), await hold(5)];
      expect(await sale.counts()).toMatchObject({ held: 2, soldOut: true });
      passTime(shop, 5);
      await Promise.all(
        [released, released, expired, expired].map((id) => stock.step(id, 'release')),
      );
      expect(await sale.counts()).toMatchObject({ held: 0, remaining: 2, soldOut: false });
      expect((await sale.buy(2, { customer: 'cy' })).status).toBe(201);
    },
  );

  test('an exclusive SKU sells, and is available, only through its running sale', async () => {
    const stock = stockOf(shop);
    const isAvailable = () =>
      eventually(async () => (await shop.app.get(AvailabilityService).of(['drop'])).drop);
    await register(shop, { drop: 9 });
    const earlier = await saleOf(shop, 'drop', { startsIn: -2 * HOUR, endsIn: HOUR });
    const sale = await saleOf(shop, 'drop', { exclusive: true, startsIn: 1.5 * HOUR, quota: 1 });
    expect(await codeOf(stock.reserve({ drop: 1 }))).toBe('sale_only');
    expect(await codeOf(earlier.buy(1))).toBe('sale_only');
    await isAvailable().toBe(false);
    await earlier.end();
    await sale.start();
    await isAvailable().toBe(true);
    expect(await codeOf(stock.deduct({ drop: 1 }))).toBe('sale_only');
    expect((await sale.buy(1)).status).toBe(201);
    await isAvailable().toBe(false);
    await sale.end();
    expect((await stock.deduct({ drop: 1 })).status).toBe(201);
  });

  test('the sale and the customer are part of the request that a key stands for', async () => {
    await register(shop, { keyed: 9 });
    const sale = await saleOf(shop, 'keyed');
    await sale.buy(1, { key: 'keyed', customer: 'di' });
    expect((await sale.buy(1, { key: 'keyed', customer: 'ed' })).status).toBe(422);
    expect(
      (await stockOf(shop).deduct({ keyed: 1 }, { key: 'keyed', customer: 'di' })).status,
    ).toBe(422);
    expect(shop.app.get(StockCounters).saleOrders.idempotency_key_reused).toBe(1);
  });

  test('the audit checks totals, quotas and limits, also once the ledger is folded', async () => {
    await register(shop, { checked: 9 });
    const sale = await saleOf(shop, 'checked', { quota: 4, perCustomer: 2 });
    for (const customer of ['fay', 'fay', 'gus']) await sale.buy(1, { customer });
    await sale.hold(1, { customer: 'gus' });
    await stockOf(shop).deduct({ checked: 1 });
    await retainNothing(shop, foldLedger);
    expect(await stockOf(shop).all('movements', { sku: 'checked' })).toHaveLength(4);
    expect(await findings(shop)).toEqual([]);
    for (const [table, column, finding] of [
      ['total', 'sold', /flash sale \d+: sold is 2, its ledger says 3/],
      ['total', 'held', /held is 0, its reservations hold 1/],
      ['customer', 'units', /customer "fay": held and sold is 1, its ledger says 2/],
      ['item', 'quota', /held and sold is 4, above its quota of 3/],
      ['item', 'per_customer', /customer "gus": held and sold is 2, above the limit of 1/],
    ] as const) {
      const add = (n: number) =>
        shop.sql(
          `UPDATE stock_sale_${table} SET ${column} = ${column} + ${n} WHERE sku = 'checked'`,
        );
      await add(-1);
      const found = await findings(shop);
      await add(+1);
      expect(found).toContainEqual(expect.stringMatching(finding));
    }
  });
}
