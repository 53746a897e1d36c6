import { expect, test } from 'vitest';
import { foldLedger } from '../../src/stock/retention/fold-ledger.js';
import { forgetKeys } from '../../src/stock/retention/forget-keys.js';
import type { Shop } from '../support/shop.js';
import { times } from '../support/steps.js';
import { saleOf } from './sale-support.js';
import { codeOf, linesOf, retainNothing, register, stockOf, tally } from './support.js';

export function followUps(shop: Shop) {
  test('an order is cancelled or returned up to what it has, once for each key', async () => {
    const stock = stockOf(shop);
    await register(shop, { pair: 5, extra: 5 });
    const { id } = (await stock.deduct({ pair: 2, extra: 1 }, { reference: 'o-1', customer: 'al' }))
      .body;
    expect(
      (await stock.follow(id, 'returns', { pair: 40, extra: 1, alien: 1 })).body,
    ).toMatchObject({
      status: 409,
      code: 'exceeds_order',
      errors: [{ sku: 'pair' }, { sku: 'alien' }],
    });
    expect(await codeOf(stock.follow(id, 'shipments', { pair: 1 }))).toBe('exceeds_order');
    const back = () => stock.follow(id, 'returns', { pair: 1 }, { key: 'back' });
    const first = await back();
    expect(await back()).toMatchObject({ status: 201, replayed: true, body: first.body });
    expect(
      tally(await Promise.all(times(5, () => stock.follow(id, 'cancellations', { pair: 1 })))),
    ).toEqual({ 201: 1, 409: 4 });
    await stock.follow(id, 'returns', { extra: 1 }, { restock: false });

    expect((await stock.get(`orders/${id}`)).body).toMatchObject({
      id,
      reference: 'o-1',
      customer: 'al',
      items: [
        { sku: 'pair', quantity: 2, shipped: 0, cancelled: 1, returned: 1 },
        { sku: 'extra', quantity: 1, returned: 1 },
      ],
    });
    expect([await stock.level('pair'), await stock.level('extra')]).toEqual([
      [5, 0],
      [4, 0],
    ]);
    expect(await stock.all('movements', { reference: 'o-1', type: 'return' })).toMatchObject([
      { sku: 'pair', onHandDelta: 1, operationId: first.body.id },
    ]);
  });

  test('only a deduction or a confirmed reservation is an order', async () => {
    const stock = stockOf(shop);
    await register(shop, { none: 5 });
    const sold = await stock.deduct({ none: 1 });
    const held = await stock.reserve({ none: 1 });
    const others = [
      held,
      await stock.count({ none: 9 }),
      await stock.adjust({ none: 1 }),
      await stock.follow(sold.body.id, 'returns', { none: 1 }),
    ];
    await stock.edit(held.body.id, linesOf({ none: 2 }));
    const ids = others.map(({ body }) => body.id);
    for (const id of [...ids, ids.at(-1) + 1, 999_999]) {
      expect(await codeOf(stock.follow(id, 'returns', { none: 1 }))).toBe('order_not_found');
    }
  });

  test('the last unit is sold and unshipped: a count of 1 on the shelf does not sell it again', async () => {
    const stock = stockOf(shop);
    await register(shop, { shelved: 1 });
    await stock.deduct({ shelved: 1 }, { awaitsShipment: true });
    const { body } = await stock.post(
      'counts',
      { items: [{ sku: 'shelved', onShelf: 1 }] },
      'shelf',
    );
    expect(body.items).toMatchObject([{ onShelf: 1, onHand: 0, unshipped: 1 }]);
    expect(await codeOf(stock.deduct({ shelved: 1 }))).toBe('insufficient_stock');
    expect(
      (await stock.post('counts', { items: [{ sku: 'shelved', onHand: 1 }] }, 'shelf')).status,
    ).toBe(422);
    for (const line of [{}, { onHand: 1, onShelf: 1 }]) {
      expect(
        (await stock.post('counts', { items: [{ sku: 'shelved', ...line }] }, 'bad')).status,
      ).toBe(400);
    }
  });

  test('only unshipped units are shipped or cancelled, and only shipped ones returned', async () => {
    const stock = stockOf(shop);
    await register(shop, { parcel: 5 });
    const { id } = (await stock.reserve({ parcel: 4 }, { awaitsShipment: true })).body;
    await stock.step(id, 'confirm');
    for (const [path, quantity, rest, expected] of [
      ['returns', 1, {}, [409, 1, 4]],
      ['shipments', 2, {}, [201, 1, 2]],
      ['cancellations', 3, {}, [409, 1, 2]],
      ['cancellations', 1, {}, [201, 2, 1]],
      ['cancellations', 1, { restock: false }, [201, 2, 0]],
      ['shipments', 1, {}, [409, 2, 0]],
      ['returns', 3, {}, [409, 2, 0]],
      ['returns', 2, {}, [201, 4, 0]],
    ] as const) {
      const { status } = await stock.follow(id, path, { parcel: quantity }, rest);
      const { onHand, unshipped } = (await stock.get('items/parcel')).body;
      expect([status, onHand, unshipped], `${path} of ${quantity}`).toEqual(expected);
    }
  });

  test('a cancellation gives back the unit, the quota and the allowance once; a return, the unit', async () => {
    const stock = stockOf(shop);
    await register(shop, { regret: 9 });
    const sale = await saleOf(shop, 'regret', { quota: 2, perCustomer: 2 });
    const { id } = (await sale.buy(2, { customer: 'al' })).body;
    await stock.follow(id, 'returns', { regret: 1 });
    expect(await sale.counts()).toMatchObject({ sold: 2, soldOut: true });
    await Promise.all(times(3, () => stock.follow(id, 'cancellations', { regret: 1 })));
    expect(await sale.counts()).toMatchObject({ sold: 1, soldOut: false });
    expect(await stock.level('regret')).toEqual([9, 0]);
    expect((await sale.buy(1, { customer: 'al' })).status).toBe(201);
  });

  test.each(['first', 'last'])(
    'a line that names no sale picks ordinary units, with the sale line %s',
    async (place) => {
      const [stock, sku] = [stockOf(shop), `mixed ${place}`];
      await register(shop, { [sku]: 9 });
      const sale = await saleOf(shop, sku, { perCustomer: 4 });
      const items = [sale.line(2), { sku, quantity: 2 }];
      if (place === 'last') items.reverse();
      const order = async (path: string) =>
        (await stock.post(path, { items, customer: 'al' }, `${path} ${sku}`)).body.id;

      const id = await order('deductions');
      await stock.follow(id, 'cancellations', { [sku]: 1 });
      await stock.step(await order('reservations'), 'confirm', { items: linesOf({ [sku]: 2 }) });
      expect(await sale.counts()).toMatchObject({ held: 0, sold: 2 });
      await stock.follow(id, 'cancellations', { [sku]: 2 });
      expect(await sale.counts()).toMatchObject({ sold: 1 });
    },
  );

  /** Orders with the answers that 0.1.0 stored, among other rows of their SKUs. */
  async function oldOrders(tracked: string, untracked: string) {
    const stock = stockOf(shop);
    await register(shop, { [tracked]: 99 });
    await register(shop, { [untracked]: 0 }, 'untracked');
    const ids: number[] = [];
    for (let n = 0; n < 5; n++) {
      const hold = await stock.reserve({ [tracked]: 1 });
      const { id, items } = (
        await stock.deduct({ [untracked]: 1, [tracked]: 2 }, { reference: `old-${n}` })
      ).body;
      await stock.step(hold.body.id, 'release');
      const answer = {
        items: items.map((line: object) => ({
          ...line,
          allocations: undefined,
          unshipped: undefined,
        })),
      };
      await shop.sql('UPDATE stock_operation SET answer = ? WHERE id = ?', [
        JSON.stringify(answer),
        id,
      ]);
      ids.push(id);
    }
    return ids;
  }

  test('an order of version 0.1.0 has its reference, and gives back only what it took', async () => {
    const stock = stockOf(shop);
    const ids = await oldOrders('aged', 'free');
    await register(shop, { free: 0 });
    for (const [n, id] of ids.entries()) {
      expect((await stock.follow(id, 'cancellations', { aged: 2, free: 1 })).status).toBe(201);
      expect((await stock.get(`orders/${id}`)).body.reference).toBe(`old-${n}`);
    }
    expect([await stock.level('aged'), await stock.level('free')]).toEqual([
      [99, 0],
      [0, 0],
    ]);
  });

  test('retention: a folded order can be returned, and only an untouched deduction is forgotten', async () => {
    const stock = stockOf(shop);
    const [touched, untouched] = await oldOrders('folded', 'gratis');
    const awaiting = (await stock.deduct({ folded: 1 }, { awaitsShipment: true })).body.id;
    await stock.adjust({ folded: 1 });
    await retainNothing(shop, foldLedger);
    const { items } = (await stock.follow(touched!, 'returns', { folded: 1, gratis: 1 })).body;
    expect(items).toMatchObject([{ onHand: 90 }, { onHand: 0 }]);
    await retainNothing(shop, forgetKeys);
    const found = [touched, untouched, awaiting].map(
      async (id) => (await stock.get(`orders/${id}`)).status,
    );
    expect(await Promise.all(found)).toEqual([200, 404, 200]);
  });
}
