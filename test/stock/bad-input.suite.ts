import { beforeAll, expect, test } from 'vitest';
import { MAX_QUANTITY } from '../../src/stock/index.js';
import type { Shop } from '../support/shop.js';
import { times } from '../support/steps.js';
import { register, stockOf } from './support.js';

const sku = 'untouched';
const of = (line: object, count = 1) => ({ items: times(count, () => ({ sku, ...line })) });
const one = of({ quantity: 1 });

const BAD_BODIES: [path: string, field: string, body: unknown][] = [
  ...[0, -1, 1.5, '1', null, MAX_QUANTITY + 1, 1e30].flatMap((quantity): typeof BAD_BODIES => [
    ['deductions', 'items.0.quantity', of({ quantity })],
    ['reservations', 'items.0.quantity', of({ quantity })],
  ]),
  ['deductions', 'items', of({ quantity: MAX_QUANTITY }, 2)],
  ['deductions', 'items', of({ quantity: 1 }, 101)],
  ['deductions', 'items', { items: times(200_000, () => 0) }],
  ['deductions', 'items', { items: [] }],
  ['deductions', 'items.0', { items: [null] }],
  ['deductions', 'items.0.sku', of({ sku: 'x'.repeat(256), quantity: 1 })],
  ['deductions', 'items.0.sku', of({ sku: 'a\0b', quantity: 1 })],
  ['deductions', 'reference', { ...one, reference: 'x'.repeat(256) }],
  ['deductions', 'body', { ...one, ttlSeconds: 5 }],
  ['deductions', 'body', undefined],
  ['reservations', 'ttlSeconds', { ...one, ttlSeconds: 0 }],
  ['reservations', 'ttlSeconds', { ...one, ttlSeconds: 86_401 }],
  ['reservations/1/extend', 'ttlSeconds', {}],
  ['reservations/one/confirm', 'id', undefined],
  ['adjustments', 'items.0.delta', { ...of({ delta: 0 }), reason: 'none' }],
  ['adjustments', 'reason', of({ delta: 1 })],
  ['counts', 'items.0.onHand', of({ onHand: -1 })],
  ['counts', 'items.0', { items: [null] }],
  ['counts', 'items.1.sku', of({ onHand: 1 }, 2)],
  ['counts', 'items', of({ onHand: 1 }, 5001)],
];

export function badInput(shop: Shop) {
  beforeAll(() => register(shop, { [sku]: 500 }));

  test('a bad body is a 400 that names the field, and changes nothing', async () => {
    const stock = stockOf(shop);
    for (const [path, field, body] of BAD_BODIES) {
      const answer = await stock.post(path, body, 'bad');
      const got = [answer.status, answer.body.errors?.[0].field];
      expect(got, `${path} ${JSON.stringify(body)?.slice(0, 80)}`).toEqual([400, field]);
    }
    expect(await stock.all('movements', { sku })).toHaveLength(1);
  });

  test('a missing, empty or overlong key is a 400', async () => {
    const stock = stockOf(shop);
    for (const key of [undefined, '', 'k'.repeat(256)]) {
      const { body } = await stock.post('deductions', one, key);
      expect(body.errors).toMatchObject([{ field: 'Idempotency-Key' }]);
    }
    expect((await stock.post('deductions', one, 'k'.repeat(255))).status).toBe(201);
  });

  test.each([
    'items?cursor=MQ',
    'items/%00',
    'movements?cursor=junk',
    'movements?sku=a&sku=b',
    'movements?limit=201',
    'reservations?status=lost',
    'reservations/99999999999999999999',
  ])('GET /stock/%s is a 400', async (path) => {
    expect((await stockOf(shop).get(path)).status).toBe(400);
  });

  test('stock needs a token', async () => {
    await shop.anyone.get(`/stock/items/${sku}`).expect(401);
    await shop.anyone.post('/stock/deductions').set('Idempotency-Key', 'k').send(one).expect(401);
  });
}
