import { describe, expect, test } from 'vitest';
import { passTime, register, retire, stockOf } from '../stock/support.js';
import type { Shop } from '../support/shop.js';
import { eventually, times } from '../support/steps.js';
import { append, categoryEvent, eventsOf } from './feed-support.js';

const SERVICE = 'settings:service';
const level = (sku: string, onHand: number, reserved = 0, actor: string | null = SERVICE) => [
  'stock.changed',
  { sku, onHand, reserved, available: onHand - reserved },
  actor,
];

export function stockEvents(shop: Shop) {
  describe('of stock', () => {
    const stock = () => stockOf(shop);

    test('has the level after each kind of operation', async () => {
      const after = (work: () => Promise<unknown>) => expect(eventsOf(shop, work)).resolves;
      await after(() => register(shop, { a: 5, none: 0 })).toEqual([level('a', 5, 0, null)]);
      await after(() => stock().count({ a: 10, none: 0 })).toEqual([level('a', 10)]);
      await after(() => stock().adjust({ a: 2 })).toEqual([level('a', 12)]);
      await after(() => stock().deduct({ a: 1 })).toEqual([level('a', 11)]);
      const { body: first } = await stock().reserve({ a: 2 });
      await after(() => stock().step(first.id, 'confirm')).toEqual([level('a', 9)]);
      let id = 0;
      const reserve = async () => (id = (await stock().reserve({ a: 3 })).body.id);
      await after(reserve).toEqual([level('a', 9, 3)]);
      await after(() => stock().step(id, 'release')).toEqual([level('a', 9)]);
      await retire(shop, 'a');
      await after(() => register(shop, { a: 0 })).toEqual([level('a', 9, 0, null)]);
    });

    test('has nothing for a retry, a refusal, an extension or a count that agrees', async () => {
      await register(shop, { b: 5 });
      await stock().deduct({ b: 1 }, { key: 'once' });
      const { body } = await stock().reserve({ b: 1 });
      const events = await eventsOf(shop, async () => {
        const admin = stockOf({ ...shop, env: { SERVICE_TOKEN: shop.env.ADMIN_TOKEN } });
        expect((await admin.deduct({ b: 1 }, { key: 'once' })).replayed).toBe(true);
        expect((await stock().deduct({ b: 99 })).status).toBe(409);
        expect((await stock().step(body.id, 'extend', { ttlSeconds: 9000 })).status).toBe(200);
        expect((await stock().count({ b: 4 })).status).toBe(201);
        await register(shop, { b: 7 });
      });
      expect(events).toEqual([]);
    });

    test("lets one event stand for a SKU's operations, and the last is its level", async () => {
      await register(shop, { hot: 100 });
      const events = await eventsOf(shop, () =>
        Promise.all(times(60, () => stock().deduct({ hot: 1 }))),
      );
      const levels = events.map(([, data]) => data.onHand);
      expect(levels).toEqual([...new Set(levels)].sort((a, b) => b - a));
      expect(events.at(-1)).toEqual(level('hot', 40));

      const changed = (onHand: number) =>
        ({ type: 'stock.changed', data: level('x', onHand)[1] }) as any;
      const together = () => append(shop, [changed(2), categoryEvent(1), changed(1)]);
      expect(await eventsOf(shop, together)).toEqual([
        ['category.updated', { id: 1 }, 'test'],
        level('x', 1, 0, 'test'),
      ]);
    });

    test('has an expiry, and the ledger names the same actors', async () => {
      await register(shop, { c: 5 });
      const { body } = await stock().reserve({ c: 2 }, { ttlSeconds: 60, reference: 'cart' });
      const events = await eventsOf(shop, async () => {
        passTime(shop, 61);
        await eventually(() => stock().level('c')).toEqual([5, 0]);
      });
      expect(events).toEqual([
        ['reservation.expired', { id: body.id, reference: 'cart' }, null],
        level('c', 5, 0, null),
      ]);
      const ledger = await stock().all('movements', { sku: 'c' });
      expect(ledger.map(({ type, actor }) => [type, actor])).toEqual([
        ['count', null],
        ['reservation', SERVICE],
        ['expiry', null],
      ]);
    });
  });
}
