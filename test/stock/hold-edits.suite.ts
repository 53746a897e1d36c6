import { expect, test } from 'vitest';
import { Scheduler } from '../../src/stock/batching/scheduler.js';
import type { Shop } from '../support/shop.js';
import { times } from '../support/steps.js';
import { saleOf } from './sale-support.js';
import { codeOf, linesOf, passTime, register, stockOf, tally } from './support.js';

export function holdEdits(shop: Shop) {
  test('a hold is cut from 2 to 1 while rivals retry, and the holder keeps its unit', async () => {
    const stock = stockOf(shop);
    await register(shop, { wanted: 2 });
    const { id } = (await stock.reserve({ wanted: 2 })).body;
    const rivals = () => times(10, () => stock.deduct({ wanted: 1 }));
    const [before, edit, after] = [rivals(), stock.edit(id, linesOf({ wanted: 1 })), rivals()];
    expect(await edit).toMatchObject({ status: 200, body: { id, items: [{ quantity: 1 }] } });
    const answers = await Promise.all([...before, ...after]);
    expect(tally([...answers, await stock.deduct({ wanted: 1 })])).toEqual({ 201: 1, 409: 20 });
    expect(await stock.level('wanted')).toEqual([1, 1]);
  });

  test('an edit replaces the lines once for its key, or leaves the hold as it was', async () => {
    const stock = stockOf(shop);
    await register(shop, { out: 2, kept: 2, in: 2 });
    const { id } = (await stock.reserve({ out: 2, kept: 1 })).body;
    const held = (await stock.get(`reservations/${id}`)).body;
    expect(
      (await stock.edit(id, linesOf({ kept: 3, in: 3, nothing: 1 }))).body.errors,
    ).toMatchObject([
      { code: 'insufficient_stock' },
      { code: 'insufficient_stock' },
      { code: 'sku_not_found' },
    ]);
    expect((await stock.edit(id, held.items, held)).body).toMatchObject(held);
    expect(await stock.all('movements', { sku: 'out' })).toHaveLength(2);

    const edit = () => stock.edit(id, linesOf({ in: 1, kept: 2 }), {}, 'edit');
    const first = await edit();
    await stock.step(id, 'confirm');
    expect(await edit()).toMatchObject({ status: 200, replayed: true, body: first.body });
    expect(await codeOf(stock.edit(id, linesOf({ in: 1 })))).toBe('reservation_confirmed');
    expect(await Promise.all(['out', 'kept', 'in'].map(stock.level))).toEqual([
      [2, 0],
      [0, 0],
      [1, 0],
    ]);
  });

  test('an edit may repeat the options of its hold, and cannot change them', async () => {
    const stock = stockOf(shop);
    await register(shop, { fixed: 2 });
    const { id } = (await stock.reserve({ fixed: 1 }, { locations: ['default'] })).body;
    const edit = (rest: object) => stock.edit(id, linesOf({ fixed: 2 }), rest);
    const changes = { reference: 'new', awaitsShipment: true, locations: ['east'], split: false };
    expect((await edit(changes)).body).toMatchObject({
      status: 400,
      errors: Object.keys(changes).map((field) => ({ field })),
    });
    const same = { reference: null, awaitsShipment: false, locations: ['default'], split: true };
    expect((await edit(same)).status).toBe(200);
  });

  test('a cut succeeds although a count has left too few, and an overdue hold is not edited', async () => {
    const stock = stockOf(shop);
    await register(shop, { shrunk: 3 });
    const { id } = (await stock.reserve({ shrunk: 3 }, { ttlSeconds: 5 })).body;
    await stock.count({ shrunk: 0 });
    expect((await stock.edit(id, linesOf({ shrunk: 2 }))).status).toBe(200);
    passTime(shop, 5);
    expect(await codeOf(stock.edit(id, linesOf({ unheard: 1 })))).toBe('reservation_expired');
    expect(await stock.level('shrunk')).toEqual([0, 0]);
  });

  test('a step that read the lines before an edit takes the locks of the new ones', async () => {
    const stock = stockOf(shop);
    await register(shop, { first: 1, second: 1 });
    const { id } = (await stock.reserve({ first: 1 })).body;
    await stock.edit(id, linesOf({ second: 1 }));
    const late = { request: { kind: 'confirm' }, skus: ['first'], reservationId: id, actor: null };
    await shop.app.get(Scheduler).submit(late as any);
    expect([await stock.level('first'), await stock.level('second')]).toEqual([
      [1, 0],
      [0, 0],
    ]);
  });

  test("a confirm's body is documented, and optional", async () => {
    const { paths } = (await shop.anyone.get('/openapi.json')).body;
    expect(paths['/stock/reservations/{id}/confirm'].post.requestBody).toMatchObject({
      required: false,
      content: { 'application/json': { schema: { properties: { items: { type: 'array' } } } } },
    });
  });

  test('a confirm with items sells those and releases the rest', async () => {
    const stock = stockOf(shop);
    await register(shop, { three: 3, dropped: 1 });
    const { id } = (await stock.reserve({ three: 3, dropped: 1 })).body;
    const confirm = (order: Record<string, number>) =>
      stock.step(id, 'confirm', { items: linesOf(order) });
    expect((await stock.step(id, 'release', { items: [] })).status).toBe(400);
    expect((await confirm({ three: 4, other: 1 })).body).toMatchObject({
      code: 'exceeds_reservation',
      errors: [{ sku: 'three' }, { sku: 'other' }],
    });
    const sold = await confirm({ three: 1 });
    expect(sold.body).toMatchObject({
      status: 'confirmed',
      items: [{ sku: 'three', quantity: 1 }],
    });
    expect((await confirm({ three: 1 })).body).toEqual(sold.body);
    expect((await stock.step(id, 'confirm', [])).body).toEqual(sold.body);
    expect(await codeOf(confirm({ three: 2 }))).toBe('reservation_confirmed');
    expect([await stock.level('three'), await stock.level('dropped')]).toEqual([
      [2, 0],
      [1, 0],
    ]);
    expect((await stock.get(`orders/${id}`)).body.items).toMatchObject([{ quantity: 1 }]);
  });

  test("an edit and a partial confirm respect a sale's quota and limit both ways", async () => {
    const stock = stockOf(shop);
    await register(shop, { edited: 9 });
    const sale = await saleOf(shop, 'edited', { quota: 4, perCustomer: 3 });
    const { id } = (await stock.reserve({ edited: 1 })).body;
    const edit = (quantity: number, rest = {}) => stock.edit(id, [sale.line(quantity)], rest);
    expect((await edit(1)).body.errors).toMatchObject([{ field: 'customer' }]);
    expect((await edit(1, { customer: 'al' })).body.items).toMatchObject([
      { unitPrice: '5.00', reserved: 1 },
    ]);
    expect((await edit(2, { customer: 'bo' })).status).toBe(400);
    expect([await codeOf(edit(4)), await codeOf(edit(5))]).toEqual([
      'customer_limit',
      'sale_sold_out',
    ]);
    await edit(3);
    await sale.end();
    expect((await edit(2)).status).toBe(200);
    expect(await codeOf(edit(3))).toBe('sale_ended');
    await stock.step(id, 'confirm', { items: linesOf({ edited: 1 }) });
    expect(await sale.counts()).toMatchObject({ held: 0, sold: 1 });
    const edits = await stock.all('movements', { sku: 'edited', type: 'edit' });
    expect(edits.map(({ reservedDelta }) => reservedDelta)).toEqual([-1, 1, 2, -1]);
  });
}
