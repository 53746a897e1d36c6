import type { EntityManager } from 'typeorm';
import {
  insertRows,
  insertStatement,
  selectIn,
  updateRows,
  type SqlRow,
} from '../../platform/database/bulk-sql.js';
import type { Sale, SaleItem, SaleTerms } from '../sales/sale.js';

type SaleRow = Omit<Sale, 'items' | 'exclusive'> & { isExclusive: number };

/** In the order of their ids. A `lock` clause locks each sale's own row, and so its items. */
export async function findSales(db: EntityManager, ids: number[], lock = ''): Promise<Sale[]> {
  const sorted = ids.toSorted((a, b) => a - b);
  const rows = await selectIn<SaleRow>(
    db,
    `SELECT id, name, starts_at AS startsAt, ends_at AS endsAt, is_exclusive AS isExclusive
      FROM stock_sale WHERE id`,
    sorted,
    `ORDER BY id${lock}`,
  );
  const items = await selectIn<SaleItem & { saleId: number }>(
    db,
    `SELECT sale_id AS saleId, sku, price, currency, quota, per_customer AS perCustomer
      FROM stock_sale_item WHERE sale_id`,
    sorted,
    'ORDER BY sale_id, position',
  );
  const sales = new Map<number, Sale>();
  for (const { isExclusive, ...row } of rows) {
    sales.set(row.id, { ...row, exclusive: isExclusive !== 0, items: [] });
  }
  for (const { saleId, ...item } of items) sales.get(saleId)?.items.push(item);
  return [...sales.values()];
}

/** The other sales, unless they have ended, that have one of this sale's SKUs at some moment of its window. */
export function findOverlaps(
  db: EntityManager,
  { id, startsAt, endsAt, items }: Sale,
  nowMs: string,
): Promise<{ sku: string; saleId: number }[]> {
  return selectIn(
    db,
    `SELECT sku, id AS saleId FROM stock_sale_item JOIN stock_sale ON id = sale_id
      WHERE id <> ${id} AND starts_at < ${endsAt} AND ends_at > ${startsAt}
      AND ends_at > ${nowMs} AND sku`,
    items.map(({ sku }) => sku),
  );
}

/** Where these SKUs are in a sale that has not ended. */
export function findOpenItems(
  db: EntityManager,
  skus: Iterable<string>,
  nowMs: string,
): Promise<{ sku: string; saleId: number; currency: string }[]> {
  const select = `SELECT sku, id AS saleId, currency
    FROM stock_sale_item JOIN stock_sale ON id = sale_id WHERE ends_at > ${nowMs} AND sku`;
  return selectIn(db, select, skus);
}

/** Returns its id. */
export async function insertSale(tx: EntityManager, terms: SaleTerms): Promise<number> {
  const { sql, values } = insertStatement('stock_sale', [saleRow(terms)]);
  // TypeORM gives SQLite's new id as it is, and MySQL's in the driver's reply.
  const reply = await tx.query<number | { insertId: number }>(sql, values);
  const id = typeof reply === 'object' ? reply.insertId : Number(reply);
  await insertItems(tx, id, terms.items);
  return id;
}

export async function updateSale(tx: EntityManager, sale: Sale): Promise<void> {
  await updateRows(tx, 'stock_sale', [{ id: sale.id, ...saleRow(sale) }]);
  await tx.query('DELETE FROM stock_sale_item WHERE sale_id = ?', [sale.id]);
  await insertItems(tx, sale.id, sale.items);
}

export async function deleteSale(tx: EntityManager, id: number): Promise<void> {
  await tx.query('DELETE FROM stock_sale_item WHERE sale_id = ?', [id]);
  await tx.query('DELETE FROM stock_sale WHERE id = ?', [id]);
}

function saleRow({ name, startsAt, endsAt, exclusive }: SaleTerms): SqlRow {
  return { name, starts_at: startsAt, ends_at: endsAt, is_exclusive: Number(exclusive) };
}

function insertItems(tx: EntityManager, id: number, items: SaleItem[]): Promise<void> {
  const rows = items.map(({ sku, price, currency, quota, perCustomer }, position) => {
    return { sku, sale_id: id, position, price, currency, quota, per_customer: perCustomer };
  });
  return insertRows(tx, 'stock_sale_item', rows);
}

/** The database's clock, by which sales start and end. */
export async function readTime(db: EntityManager, nowMs: string): Promise<number> {
  const [{ now }] = await db.query<[{ now: number }]>(`SELECT ${nowMs} AS now`);
  return now;
}
