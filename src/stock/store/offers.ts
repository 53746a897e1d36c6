import type { EntityManager } from 'typeorm';
import { inStatements, selectIn, type Statement } from '../../platform/database/bulk-sql.js';
import { isSoldOut, remainingOf, type Offer } from '../sales/sale.js';
import { findItems } from './items.js';

type Row = Omit<Offer, 'exclusive' | 'phase'> & { isExclusive: number };

const select = (nowMs: string): string =>
  `SELECT i.sku, id AS saleId, starts_at AS startsAt, ends_at AS endsAt,
    is_exclusive AS isExclusive, price, quota, per_customer AS perCustomer,
    COALESCE(held, 0) AS held, COALESCE(sold, 0) AS sold, ${nowMs} AS readAt
    FROM stock_sale_item i JOIN stock_sale ON id = i.sale_id
    LEFT JOIN stock_sale_total t ON t.sku = i.sku AND t.sale_id = i.sale_id`;

/** The offers of these SKUs that have not ended, and those in the sales `saleIds` that have. */
export function selectOffers(
  skus: Iterable<string>,
  saleIds: number[],
  nowMs: string,
): Iterable<Statement> {
  const named = saleIds.length > 0 ? ` OR id IN (${[...new Set(saleIds)].join()})` : '';
  const start = `${select(nowMs)} WHERE (ends_at > ${nowMs}${named}) AND i.sku`;
  return inStatements(start, new Set(skus));
}

/** By SKU. */
export function toOffers(rows: unknown[]): Map<string, Offer[]> {
  const offers = new Map<string, Offer[]>();
  for (const offer of (rows as Row[]).map(toOffer)) {
    offers.set(offer.sku, [...(offers.get(offer.sku) ?? []), offer]);
  }
  return offers;
}

function toOffer({ isExclusive, ...offer }: Row): Offer {
  const { readAt, startsAt, endsAt } = offer;
  const phase = readAt < startsAt ? 'coming' : readAt < endsAt ? 'running' : 'ended';
  return { ...offer, exclusive: isExclusive !== 0, phase };
}

export interface SaleCount {
  saleId: number;
  sku: string;
  held: number;
  sold: number;
  /** Of the quota, or null if there is none. */
  remaining: number | null;
  /** The quota is used up, or the SKU has no stock. */
  soldOut: boolean;
}

/** One for each item of these sales, in no order. */
export async function findSaleCounts(db: EntityManager, saleIds: number[]): Promise<SaleCount[]> {
  // The phase is not asked for, so any time will do.
  const offers = (await selectIn<Row>(db, `${select('0')} WHERE id`, saleIds)).map(toOffer);
  const skus = offers.map(({ sku }) => sku);
  const items = new Map((await findItems(db, skus)).map((item) => [item.sku, item]));
  return offers.map((offer) => {
    const { saleId, sku, held, sold } = offer;
    const soldOut = isSoldOut(offer, items.get(sku));
    return { saleId, sku, held, sold, remaining: remainingOf(offer), soldOut };
  });
}
