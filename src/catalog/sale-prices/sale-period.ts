import type { Sale } from '../../stock/index.js';
import { toStoredPrice } from '../products/money.js';
import type { VariantSale } from '../products/product.schemas.js';

export interface SalePrice extends VariantSale {
  priceE4: number;
}

/** What the sales make of the catalog between two boundaries, in epoch milliseconds of the database. */
export interface SalePeriod {
  from: number;
  /** The next start or end of a sale, or Infinity. */
  until: number;
  /** The running and the coming ones, by id. */
  sales: ReadonlyMap<number, Sale>;
  /** By SKU, of the running ones. */
  prices: ReadonlyMap<string, SalePrice>;
  /** The SKUs that nobody can buy, because they wait for an exclusive sale. */
  withheld: ReadonlySet<string>;
}

export function periodAt(all: Sale[], now: number): SalePeriod {
  let [from, until] = [-Infinity, Infinity];
  for (const boundary of all.flatMap(({ startsAt, endsAt }) => [startsAt, endsAt])) {
    if (boundary <= now) from = Math.max(from, boundary);
    else until = Math.min(until, boundary);
  }
  const open = all.filter(({ endsAt }) => now < endsAt);
  const running = open.filter(({ startsAt }) => startsAt <= now);

  const prices = new Map<string, SalePrice>();
  for (const sale of running) {
    const endsAt = new Date(sale.endsAt).toISOString();
    for (const { sku, price } of sale.items) {
      prices.set(sku, { id: sale.id, price, endsAt, priceE4: toStoredPrice(price) });
    }
  }
  const withheld = new Set(exclusiveSkus(open));
  for (const sku of exclusiveSkus(running)) withheld.delete(sku);
  return { from, until, sales: new Map(open.map((sale) => [sale.id, sale])), prices, withheld };
}

export const NO_SALES: SalePeriod = periodAt([], 0);

function exclusiveSkus(sales: Sale[]): string[] {
  return sales.flatMap(({ exclusive, items }) => (exclusive ? items.map(({ sku }) => sku) : []));
}
