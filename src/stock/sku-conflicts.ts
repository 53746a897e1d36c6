// What keeps a SKU from leaving the catalog, being renamed or changing its currency. A write asks
// under the SKU's row lock, and throws the first conflict. A dry run asks with no lock.
import type { EntityManager } from 'typeorm';
import { Problem } from '../platform/problem.js';
import { totalOf, type StockedItem } from './locations/levels.js';
import { findHolds } from './store/reservations.js';
import { findOpenItems } from './store/sales.js';

export class SkuConflict extends Problem {
  constructor(
    readonly sku: string,
    code: string,
    predicate: string,
    members: object,
  ) {
    super(409, code, `SKU ${JSON.stringify(sku)} ${predicate}`, { sku, ...members });
  }
}

export function refuseIfAny([first]: SkuConflict[]): void {
  if (first) throw first;
}

export async function holdConflicts(
  db: EntityManager,
  skus: string[],
  now: number,
): Promise<SkuConflict[]> {
  return (await findHolds(db, skus, now)).map(({ sku, reservationId }) => {
    const predicate = `is held by reservation ${reservationId}. Confirm or release it first.`;
    return new SkuConflict(sku, 'sku_reserved', predicate, { reservationId });
  });
}

/** Orders keep the old SKU, so a shelf count of the new one would sell their units again. */
export function unshippedConflicts(items: StockedItem[]): SkuConflict[] {
  const predicate = 'has units that await shipment. Ship or cancel them first.';
  return items
    .map(totalOf)
    .filter(({ unshipped }) => unshipped !== 0)
    .map(({ sku, unshipped }) => new SkuConflict(sku, 'sku_unshipped', predicate, { unshipped }));
}

/** A sale's price must not change its meaning. `currencies` has each SKU's new one. */
export async function saleConflicts(
  db: EntityManager,
  currencies: ReadonlyMap<string, string>,
  nowMs: string,
): Promise<SkuConflict[]> {
  return (await findOpenItems(db, currencies.keys(), nowMs))
    .filter(({ sku, currency }) => currency !== currencies.get(sku))
    .map(({ sku, saleId, currency }) => {
      const predicate = `has a price in ${currency} in flash sale ${saleId}. End or change that sale first.`;
      return new SkuConflict(sku, 'sku_in_sale', predicate, { flashSaleId: saleId });
    });
}
