import type { EntityManager } from 'typeorm';
import {
  deleteIn,
  deleteRows,
  inStatements,
  insertRows,
  lazily,
  runAll,
  selectIn,
  updateRows,
  type SqlRow,
} from '../../platform/database/bulk-sql.js';
import { PARTS, type Part } from './product-rows.js';
import type { ProductData } from './product.schemas.js';

export interface SavedProduct {
  id: number;
  data: ProductData;
  isNew: boolean;
}

/** What makes a row the same row after a write. A variant is its SKU, wherever it is listed. */
const IDENTITIES: Record<Part, string[]> = {
  product_content: ['product_id'],
  product_variant: ['sku'],
  product_category: ['product_id', 'category_id'],
  product_extra: ['product_id'],
  product_variant_extra: ['product_id', 'sku'],
};

const hasExternalIds = (table: Part): boolean => table.endsWith('_extra');

/** A row as it is stored, and as it is to be. */
type Change = [stored: SqlRow, wanted: SqlRow];

/**
 * Brings the products' rows in the other tables into line with their data. A row that
 * stays is updated in place, so it keeps the columns that a later version, or the shop, has added.
 */
export async function saveParts(tx: EntityManager, products: SavedProduct[]): Promise<void> {
  const newIds = products.filter(({ isNew }) => isNew).map(({ id }) => id);
  const oldIds = products.filter(({ isNew }) => !isNew).map(({ id }) => id);
  for (const table of Object.keys(PARTS) as Part[]) {
    // After a TRUNCATE, a new product's id may have been another's.
    await deleteIn(tx, table, 'product_id', newIds);
    const stored = await selectIn<SqlRow>(tx, `SELECT * FROM ${table} WHERE product_id`, oldIds);
    const wanted = lazily(products, ({ id, data }) => PARTS[table](id, data));
    if (stored.length === 0 && !hasExternalIds(table)) await insertRows(tx, table, wanted);
    else await writeDifference(tx, table, stored, wanted);
  }
}

async function writeDifference(
  tx: EntityManager,
  table: Part,
  stored: SqlRow[],
  wanted: Iterable<SqlRow>,
): Promise<void> {
  const keys = IDENTITIES[table];
  const identityOf = (row: SqlRow): string => keys.map((column) => row[column]).join();
  const leaving = new Map(stored.map((row) => [identityOf(row), row]));
  const added: SqlRow[] = [];
  const changes: Change[] = [];
  for (const row of wanted) {
    const before = leaving.get(identityOf(row));
    leaving.delete(identityOf(row));
    if (!before) added.push(row);
    else if (differIn(Object.keys(row), [before, row])) changes.push([before, row]);
  }

  await deleteRows(tx, table, leaving.values(), keys);
  if (table === 'product_variant') await vacatePositions(tx, stored, changes);
  const changed = changes.map(([, row]) => row);
  if (hasExternalIds(table)) await vacateExternalIds(tx, table, [...changed, ...added]);
  await updateRows(tx, table, changed, keys);
  await insertRows(tx, table, added);
}

/**
 * A variant's primary key is its product and position, and databases check it row by row: swapping
 * two variants in one UPDATE is a duplicate key. So those that will move first go to positions
 * above every one that is in use or is wanted.
 */
async function vacatePositions(
  tx: EntityManager,
  stored: SqlRow[],
  changes: Change[],
): Promise<void> {
  const moving = changes.filter((change) => differIn(['product_id', 'position'], change));
  const rows = [...stored, ...moving.map(([, wanted]) => wanted)];
  // Direct SQL may have stored any position, also a negative one.
  const farthest = rows.reduce((most, row) => Math.max(most, Math.abs(Number(row.position))), 0);
  const update = `UPDATE product_variant SET position = position + ${2 * farthest + 1} WHERE sku`;
  await runAll(
    tx,
    inStatements(
      update,
      moving.map(([{ sku }]) => sku!),
    ),
  );
}

/**
 * Takes the external ids of rows that are about to be written from whichever rows have them now.
 * The writer has checked that no other product has them, so each is one of these same rows, as when
 * two variants swap their ids, or was left behind when version 0.1.0 or SQL removed its variant.
 */
async function vacateExternalIds(tx: EntityManager, table: Part, rows: SqlRow[]): Promise<void> {
  const ids = rows.flatMap(({ external_id }) => external_id ?? []);
  await runAll(tx, inStatements(`UPDATE ${table} SET external_id = NULL WHERE external_id`, ids));
}

function differIn(columns: string[], [stored, wanted]: Change): boolean {
  return columns.some((column) => stored[column] !== wanted[column]);
}
