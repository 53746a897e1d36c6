import type { EntityManager } from 'typeorm';
import { selectIn } from '../platform/database/bulk-sql.js';
import type { SaleStatus } from './sale.schemas.js';

/** The product that has a SKU. */
export interface Owner {
  productId: number;
  /** Null if direct SQL left it out. */
  currency: string | null;
  /** 1 if it is published and listed. */
  isPublic: number;
}

export async function findOwners(
  db: EntityManager,
  skus: Iterable<string>,
): Promise<Map<string, Owner>> {
  const select = `SELECT sku, id AS productId, currency, (published AND listed) AS isPublic
    FROM product_variant JOIN product ON id = product_id WHERE sku`;
  const rows = await selectIn<Owner & { sku: string }>(db, select, skus);
  return new Map(rows.map((row) => [row.sku, row]));
}

export async function findProductIds(db: EntityManager, skus: string[]): Promise<number[]> {
  const owners = await findOwners(db, skus);
  return [...new Set(Array.from(owners.values(), ({ productId }) => productId))];
}

/** Of all the running and coming sales together. */
export async function countOpenItems(db: EntityManager, now: number): Promise<number> {
  const sql =
    'SELECT COUNT(*) AS n FROM stock_sale JOIN stock_sale_item ON sale_id = id WHERE ends_at > ?';
  return (await db.query<[{ n: number }]>(sql, [now]))[0].n;
}

/** `open` is running or scheduled. */
export type SaleFilter = SaleStatus | 'open' | 'all';
type SalePlace = [startsAt: number, id: number];

interface ListedSale {
  id: number;
  startsAt: number;
  itemCount: number;
}

/** In the order of their starts. */
export function listSales(
  db: EntityManager,
  filter: SaleFilter,
  now: number,
  [startsAt, id]: SalePlace,
  limit: number,
): Promise<ListedSale[]> {
  const conditions: Record<SaleFilter, string> = {
    scheduled: `ends_at > ${now} AND starts_at > ${now}`,
    running: `ends_at > ${now} AND starts_at <= ${now}`,
    ended: `ends_at <= ${now}`,
    open: `ends_at > ${now}`,
    all: '1 = 1',
  };
  return db.query(
    `SELECT id, startsAt, (SELECT COUNT(*) FROM stock_sale_item WHERE sale_id = id) AS itemCount
      FROM (SELECT id, starts_at AS startsAt FROM stock_sale
        WHERE ${conditions[filter]} AND (starts_at > ? OR (starts_at = ? AND id > ?))
        ORDER BY starts_at, id LIMIT ${limit}) AS page
      ORDER BY startsAt, id`,
    [startsAt, startsAt, id],
  );
}
