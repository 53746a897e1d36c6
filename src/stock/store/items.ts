import type { EntityManager } from 'typeorm';
import type { Item } from '../item.js';
import { listOf, selectIn, writeRows } from './sql.js';

const SELECT = `SELECT sku, inventory_policy AS inventoryPolicy, on_hand AS onHand, reserved, retired
  FROM stock_item`;
const INTO = 'INTO stock_item (sku, inventory_policy, on_hand, reserved, retired)';

type Row = Omit<Item, 'retired'> & { retired: number };

const toItem = (row: Row): Item => ({ ...row, retired: row.retired !== 0 });

const toRow = (item: Item): unknown[] => [
  item.sku,
  item.inventoryPolicy,
  item.onHand,
  item.reserved,
  Number(item.retired),
];

/** Retired items too. With a `lock` clause, rows are locked in key order, which avoids deadlocks. */
export async function findItems(db: EntityManager, skus: string[], lock = ''): Promise<Item[]> {
  const sql = (list: string): string => `${SELECT} WHERE sku IN ${list} ORDER BY sku${lock}`;
  return (await selectIn<Row>(db, [...new Set(skus)].sort(), sql)).map(toItem);
}

/** A page of the SKUs on sale, or of those among `skus`. */
export async function searchItems(
  db: EntityManager,
  skus: string[] | undefined,
  afterSku: string,
  limit: number,
): Promise<Item[]> {
  const named = skus ? `AND sku IN ${listOf(skus)}` : '';
  const sql = `${SELECT} WHERE retired = 0 AND sku > ? ${named} ORDER BY sku LIMIT ?`;
  return (await db.query<Row[]>(sql, [afterSku, ...(skus ?? []), limit])).map(toItem);
}

export function insertItems(tx: EntityManager, items: Item[]): Promise<void> {
  return writeRows(tx, `INSERT ${INTO}`, items.map(toRow));
}

/** For rows that the transaction has locked. REPLACE is the bulk update that all dialects share. */
export function saveItems(tx: EntityManager, items: Item[]): Promise<void> {
  return writeRows(tx, `REPLACE ${INTO}`, items.map(toRow));
}
