import { expect, test } from 'vitest';
import type { Shop } from '../support/shop.js';
import { eventually, times } from '../support/steps.js';
import { register, retire, stockOf } from './support.js';

export function searches(shop: Shop) {
  test('the ledger tells the story of a SKU and of an order', async () => {
    const stock = stockOf(shop);
    await register(shop, { book: 10, card: 10 });
    const order = { reference: 'order 7' };
    const held = (await stock.reserve({ book: 2, card: 1 }, order)).body.id;
    await stock.step(held, 'confirm');
    const back = (await stock.adjust({ book: 1 }, { ...order, reason: 'return' })).body.id;
    const sale = (await stock.deduct({ book: 3 })).body.id;

    const story = await stock.all('movements', { sku: 'book', limit: '2' });
    expect(story.map((m) => [m.type, m.onHandDelta, m.reservedDelta, m.operationId])).toEqual([
      ['count', 10, 0, null],
      ['reservation', 0, 2, held],
      ['confirmation', -2, -2, held],
      ['adjustment', 1, 0, back],
      ['deduction', -3, 0, sale],
    ]);
    expect(story[3]).toMatchObject({
      ...order,
      reason: 'return',
      createdAt: expect.stringMatching(/^\d{4}-.*Z$/),
    });
    expect(await stock.all('movements', order)).toHaveLength(5);
    expect(await stock.all('movements', { ...order, sku: 'card' })).toHaveLength(2);
  });

  test('reservations are found by SKU, status and reference', async () => {
    const stock = stockOf(shop);
    await register(shop, { red: 9, blue: 9 });
    const a = (await stock.reserve({ red: 1, blue: 1 }, { reference: 'x' })).body.id;
    const b = (await stock.reserve({ red: 1 }, { reference: 'x' })).body.id;
    const c = (await stock.reserve({ blue: 1 })).body.id;
    await stock.step(b, 'release');
    const ids = async (query: Record<string, string>) =>
      (await stock.all('reservations', { limit: '1', ...query })).map(({ id }) => id);
    expect(await ids({ sku: 'blue' })).toEqual([a, c]);
    expect(await ids({ reference: 'x' })).toEqual([a, b]);
    expect(await ids({ sku: 'red', status: 'released' })).toEqual([b]);
    expect((await stock.all('reservations', { sku: 'blue' }))[0].items).toHaveLength(2);
  });

  test('items are listed in the same order on every database', async () => {
    const stock = stockOf(shop);
    const skus = ['~B', '~a', '~a ', '~é', '~\uffee', '~😀'];
    await register(shop, Object.fromEntries(skus.map((sku) => [sku, 1])));
    const listed = (await stock.all('items')).map(({ sku }) => sku);
    expect(listed.filter((sku) => sku.startsWith('~'))).toEqual(skus);
    expect((await stock.get('items?sku=~a&sku=nothing&sku=~B')).body).toEqual({
      items: ['~B', '~a'].map((sku) => ({
        sku,
        onHand: 1,
        reserved: 0,
        unshipped: 0,
        available: 1,
      })),
      nextCursor: null,
    });
  });

  test('naming more SKUs than a default page holds returns them all', async () => {
    const skus = times(200, (n) => `named-${n}`);
    await register(shop, Object.fromEntries(skus.map((sku) => [sku, 0])));
    const { body } = await stockOf(shop).get(`items?sku=${skus.join('&sku=')}`);
    expect([body.items.length, body.nextCursor]).toEqual([200, null]);
  });

  test('availability is public, follows sales, and shows no quantity', async () => {
    await register(shop, { some: 1, none: 0, gone: 1 });
    await register(shop, { later: 0 }, 'continue');
    await register(shop, { always: 0 }, 'untracked');
    await retire(shop, 'gone');
    const expected = { some: true, none: false, gone: false, later: true, always: true, no: false };
    const ask = (sku: string[]) => shop.anyone.get('/availability').query({ sku });
    expect((await ask(Object.keys(expected))).body).toEqual(expected);
    expect((await ask(['constructor'])).text).toBe('{"constructor":false}');

    await stockOf(shop).reserve({ some: 1 });
    await eventually(async () => (await ask(['some'])).body).toEqual({ some: false });
    await ask([]).expect(400);
    await ask(times(201, String)).expect(400);
  });
}
