import type { EntityManager } from 'typeorm';
import {
  insertRows,
  inStatements,
  selectIn,
  updateRows,
  updateStatements,
  type SqlRow,
  type Statement,
} from '../../platform/database/bulk-sql.js';
import type { Pipeline } from '../../platform/database/pipeline.js';
import type { Item } from '../item.js';

const SELECT = `SELECT sku, inventory_policy AS inventoryPolicy, on_hand AS onHand, reserved, retired
  FROM stock_item`;

type Row = Omit<Item, 'retired'> & { retired: number };

export function toItems(rows: unknown[]): Item[] {
  return (rows as Row[]).map(({ sku, inventoryPolicy, onHand, reserved, retired }) => {
    return { sku, inventoryPolicy, onHand, reserved, retired: retired !== 0 };
  });
}

const toRow = (item: Item): SqlRow => ({
  sku: item.sku,
  inventory_policy: item.inventoryPolicy,
  on_hand: item.onHand,
  reserved: item.reserved,
  retired: Number(item.retired),
});

/** Rows are locked in key order, which avoids deadlocks. */
const inKeyOrder = (skus: Iterable<string>): string[] => [...new Set(skus)].sort();

/** Retired items too. A `lock` clause locks them. */
export async function findItems(db: EntityManager, skus: string[], lock = ''): Promise<Item[]> {
  const rest = `ORDER BY sku${lock}`;
  return toItems(await selectIn(db, `${SELECT} WHERE sku`, inKeyOrder(skus), rest));
}

/** With a `waitMs` of 0, rows that another transaction has are left out. */
export function lockItems(tx: Pipeline, skus: Iterable<string>, waitMs: number): Statement[] {
  const select = `${SELECT}${tx.byPrimaryKey} WHERE sku`;
  const statements = inStatements(select, inKeyOrder(skus), 'ORDER BY sku');
  return Array.from(statements, ({ sql, values }) => ({ sql: tx.locking(sql, waitMs), values }));
}

export function selectItems(skus: string[]): Iterable<Statement> {
  return inStatements(`${SELECT} WHERE sku`, new Set(skus));
}

export function selectSkus(skus: string[]): Iterable<Statement> {
  return inStatements('SELECT sku FROM stock_item WHERE sku', new Set(skus));
}

export function insertItems(tx: EntityManager, items: Item[]): Promise<void> {
  return insertRows(tx, 'stock_item', items.map(toRow));
}

/** For rows that the transaction has locked. */
export function saveItems(tx: EntityManager, items: Item[]): Promise<void> {
  return updateRows(tx, 'stock_item', items.map(toRow), 'sku');
}

/** For rows that the transaction has locked. */
export function updateQuantities(items: Iterable<Item>): Iterable<Statement> {
  const rows = Array.from(items, ({ sku, onHand, reserved }) => ({
    sku,
    on_hand: onHand,
    reserved,
  }));
  return updateStatements('stock_item', rows, 'sku');
}
