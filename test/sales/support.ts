import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { unique } from '../catalog/support.js';
import type { Shop } from '../support/shop.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

type Client = Shop['admin'];

export const iso = (time: number) => new Date(time).toISOString();
export const fromNow = (ms: number) => iso(Date.now() + ms);

/** A product whose variants cost 10, with 100 of each on hand. */
export async function addStocked(admin: Client, fields: object = {}, skus = [unique('SKU')]) {
  const variants = skus.map((sku) => ({ sku, price: '10' }));
  const { body } = await admin
    .post('/products')
    .send({ name: unique('Product'), variants, ...fields })
    .expect(201);
  await admin
    .post('/stock/counts')
    .set('Idempotency-Key', randomUUID())
    .send({ items: skus.map((sku) => ({ sku, onHand: 100 })) })
    .expect(201);
  return { id: body.id as number, path: `/products/${body.id}`, sku: skus[0]!, skus };
}

export const RUNNING = () => ({ startsAt: fromNow(-HOUR), endsAt: fromNow(HOUR) });
export const COMING = () => ({ startsAt: fromNow(2 * HOUR), endsAt: fromNow(3 * HOUR) });

/** A running sale at the price of 7, unless the fields or the items say otherwise. */
export const postSale = (admin: Client, items: (string | object)[], fields: object = {}) =>
  admin.post('/flash-sales').send({
    name: unique('Sale'),
    ...RUNNING(),
    items: items.map((item) => ({
      price: '7',
      ...(typeof item === 'string' ? { sku: item } : item),
    })),
    ...fields,
  });

export const addSale = async (...args: Parameters<typeof postSale>) =>
  (await postSale(...args).expect(201)).body;

export const order = (
  client: Client,
  line: { sku: string; flashSaleId: number; quantity?: number },
  { key = randomUUID() as string, path = 'deductions' } = {},
) =>
  client
    .post(`/stock/${path}`)
    .set('Idempotency-Key', key)
    .send({ items: [{ quantity: 1, ...line }], customer: 'ada' });

/** The tests' databases run on this machine, so `Date.now()` is their clock. */
export async function until(time: number) {
  while (Date.now() < time) await sleep(time - Date.now());
}

/**
 * Runs `prepare` with a moment that is still ahead when it ends. On a busy machine that moment can
 * pass too soon, which `prepare` may meet as an error, so it then runs again with a later one.
 */
export async function beforeBoundary<T>(leadMs: number, prepare: (at: number) => Promise<T>) {
  for (; ; leadMs *= 2) {
    const at = Date.now() + leadMs;
    const isInTime = () => Date.now() < at - 200;
    try {
      const prepared = await prepare(at);
      if (isInTime()) return { at, ...prepared };
    } catch (error) {
      if (isInTime()) throw error;
    }
  }
}
