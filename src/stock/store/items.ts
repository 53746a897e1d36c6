import type { EntityManager } from 'typeorm';
import {
  insertRows,
  placeholders,
  selectIn,
  updateRows,
  type SqlRow,
} from '../../platform/database/bulk-sql.js';
import type { Item } from '../item.js';

const SELECT = `SELECT sku, inventory_policy AS inventoryPolicy, on_hand AS onHand, reserved, retired
  FROM stock_item`;

type Row = Omit<Item, 'retired'> & { retired: number };

const toItem = (row: Row): Item => ({ ...row, retired: row.retired !== 0 });

const toRow = (item: Item): SqlRow => ({
  sku: item.sku,
  inventory_policy: item.inventoryPolicy,
  on_hand: item.onHand,
  reserved: item.reserved,
  retired: Number(item.retired),
});

/** Retired items too. With a `lock` clause, rows are locked in key order, which avoids deadlocks. */
export async function findItems(db: EntityManager, skus: string[], lock = ''): Promise<Item[]> {
  const sorted = [...new Set(skus)].sort();
  const rows = await selectIn<Row>(db, `${SELECT} WHERE sku`, sorted, `ORDER BY sku${lock}`);
  return rows.map(toItem);
}

/** A page of the SKUs on sale, or of those among `skus`. */
export async function searchItems(
  db: EntityManager,
  skus: string[] | undefined,
  afterSku: string,
  limit: number,
): Promise<Item[]> {
  const named = skus ? `AND sku IN (${placeholders(skus.length)})` : '';
  const sql = `${SELECT} WHERE retired = 0 AND sku > ? ${named} ORDER BY sku LIMIT ?`;
  return (await db.query<Row[]>(sql, [afterSku, ...(skus ?? []), limit])).map(toItem);
}

export function insertItems(tx: EntityManager, items: Item[]): Promise<void> {
  return insertRows(tx, 'stock_item', items.map(toRow));
}

/** For rows that the transaction has locked. */
export function saveItems(tx: EntityManager, items: Item[]): Promise<void> {
  return updateRows(tx, 'stock_item', items.map(toRow), 'sku');
}
