import { randomUUID } from 'node:crypto';
import { CacheService } from '../../src/cache/index.js';
import { Database } from '../../src/platform/database/database.js';
import { SaleRegistry, findSaleCounts, type SaleTerms } from '../../src/stock/index.js';
import type { Shop } from '../support/shop.js';
import { stockOf } from './support.js';

export const HOUR = 3_600_000;

interface Terms {
  quota?: number;
  perCustomer?: number;
  exclusive?: boolean;
  startsIn?: number;
  endsIn?: number;
}

/** A sale of one SKU at 5.00, made without the catalog. It is running unless `startsIn` is given. */
export async function saleOf(shop: Shop, sku: string, terms: Terms = {}) {
  const { quota = null, perCustomer = null, exclusive = false } = terms;
  const { startsIn = -HOUR, endsIn = 2 * HOUR } = terms;
  const database = shop.app.get(Database);
  const create = (terms: SaleTerms) =>
    shop.app
      .get(CacheService)
      .bypass(() =>
        database.transaction((tx) =>
          shop.app.get(SaleRegistry).create(tx, [sku], async () => terms),
        ),
      );
  const { id } = await create({
    name: sku,
    startsAt: Date.now() + startsIn,
    endsAt: Date.now() + endsIn,
    exclusive,
    items: [{ sku, price: '5.00', currency: 'USD', quota, perCustomer }],
  });
  const line = (quantity: number) => ({ sku, quantity, flashSaleId: id });
  const order =
    (path: string) =>
    (quantity: number, { key = randomUUID(), ...rest }: Record<string, any> = {}) =>
      stockOf(shop).post(path, { items: [line(quantity)], ...rest }, key);
  const move = (column: string) => () =>
    shop.sql(`UPDATE stock_sale SET ${column} = ? WHERE id = ?`, [Date.now(), id]);
  return {
    id,
    line,
    buy: order('deductions'),
    hold: order('reservations'),
    start: move('starts_at'),
    end: move('ends_at'),
    counts: async () => (await database.read((db) => findSaleCounts(db, [id])))[0]!,
  };
}
