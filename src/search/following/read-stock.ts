import type { EntityManager } from 'typeorm';
import { selectIn } from '../../platform/database/bulk-sql.js';
import { sellable, type Item } from '../../stock/index.js';

/** Of `stock_item s`. */
export const STOCK_COLUMNS =
  's.inventory_policy AS inventoryPolicy, s.on_hand AS onHand, s.reserved, s.retired';
const SELECT = `SELECT sku, ${STOCK_COLUMNS} FROM stock_item s WHERE sku`;

export interface StockRow extends Pick<Item, 'sku' | 'inventoryPolicy' | 'onHand' | 'reserved'> {
  /** Null in an outer join, for a SKU that stock does not know. */
  retired: number | null;
}

export function isInStock(row: StockRow): boolean {
  return row.retired === 0 && sellable({ ...row, retired: false }) > 0;
}

export function readStock(db: EntityManager, skus: Iterable<string>): Promise<StockRow[]> {
  return selectIn(db, SELECT, skus);
}

export function readStockAfter(db: EntityManager, sku: string, limit: number): Promise<StockRow[]> {
  return db.query(`${SELECT} > ? ORDER BY sku LIMIT ${limit}`, [sku]);
}

export interface SaleSku {
  saleId: number;
  sku: string;
}

/** The items of these sales that have none of their quota left. */
export function readUsedUp(db: EntityManager, saleIds: number[]): Promise<SaleSku[]> {
  const select = `SELECT sale_id AS saleId, sku FROM stock_sale_item
    LEFT JOIN stock_sale_total USING (sku, sale_id) WHERE quota <= COALESCE(held + sold, 0) AND sale_id`;
  return selectIn(db, select, saleIds);
}
