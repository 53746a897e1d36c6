import type { EntityManager } from 'typeorm';
import {
  deleteIn,
  insertRows,
  chunks,
  runAll,
  updateRows,
  type SqlRow,
} from '../../platform/database/bulk-sql.js';
import type { Database } from '../../platform/database/database.js';
import { oldPrefix, readProgress, saveProgress } from './task.js';

const PAGE_SIZE = 500;

/** The rows of one account fold into one. `''` and 0 stand for no customer and no sale. */
interface Account {
  sku: string;
  location: string;
  sale_id: number;
  customer: string;
}

const DELTAS = [
  'on_hand_delta',
  'reserved_delta',
  'unshipped_delta',
  'sale_held_delta',
  'sale_sold_delta',
] as const;

type Row = Account & Record<(typeof DELTAS)[number], number> & { id: number; createdAt: number };

const COLUMNS = `id, m.sku, COALESCE(m.location, 'default') AS location, COALESCE(m.sale_id, 0) AS sale_id,
  COALESCE(m.customer, '') AS customer, created_at AS createdAt,
  ${DELTAS.map((delta) => `COALESCE(${delta}, 0) AS ${delta}`).join()}`;

const accountOf = ({ sku, location, sale_id, customer }: Account): (string | number)[] => [
  sku,
  location,
  sale_id,
  customer,
];
const keyOf = (row: Account): string => accountOf(row).join('\0');

/**
 * Adds each account's old ledger rows into its first one, its balance row, and deletes them. The
 * sums are the same before and after each commit, so the audit need not know. The balance row keeps its
 * id, so a reader with a cursor never gets a change that it has had.
 */
export async function* foldLedger(database: Database, cutoff: number): AsyncGenerator<number> {
  for (;;) {
    const folded = await database.transaction((tx) => foldPage(tx, cutoff, database.forUpdate));
    if (folded === 0) return;
    yield folded;
  }
}

async function foldPage(tx: EntityManager, cutoff: number, forUpdate: string): Promise<number> {
  // The lock on the progress row keeps a second replica from adding the same rows again.
  const after = await readProgress(tx, 'fold', forUpdate);
  // The newest row stays, so that no copy of the table can give out an id that a cursor has passed.
  const rows = await tx.query<Row[]>(
    `SELECT ${COLUMNS} FROM stock_movement m
      WHERE id > ? AND id < (SELECT MAX(id) FROM stock_movement) ORDER BY id LIMIT ${PAGE_SIZE}`,
    [after],
  );
  const page = oldPrefix(rows, cutoff);
  if (page.length === 0) return 0;

  const balances = await findBalances(tx, page);
  const opened: SqlRow[] = [];
  const absorbed: number[] = [];
  for (const row of page) {
    const balance = balances.get(keyOf(row));
    if (balance) {
      for (const delta of DELTAS) balance[delta] += row[delta];
      balance.createdAt = row.createdAt;
      absorbed.push(row.id);
    } else {
      const { sku, location, sale_id, customer, id } = row;
      balances.set(keyOf(row), row);
      opened.push({ sku, location, sale_id, customer, movement_id: id });
    }
  }
  await insertRows(tx, 'stock_account', opened);
  await updateRows(tx, 'stock_movement', [...balances.values()].map(toBalanceRow));
  await deleteIn(tx, 'stock_movement', 'id', absorbed);
  await saveProgress(tx, 'fold', page.at(-1)!.id);
  return page.length;
}

async function findBalances(tx: EntityManager, page: Row[]): Promise<Map<string, Row>> {
  const accounts = new Map(page.map((row) => [keyOf(row), accountOf(row)]));
  const isAccount = 'a.sku = ? AND a.location = ? AND a.sale_id = ? AND a.customer = ?';
  const statements = Array.from(chunks(accounts.values(), 100), (chunk) => ({
    sql: `SELECT ${COLUMNS} FROM stock_account a JOIN stock_movement m ON id = movement_id
      WHERE ${chunk.map(() => isAccount).join(' OR ')}`,
    values: chunk.flat(),
  }));
  return new Map((await runAll<Row>(tx, statements)).map((row) => [keyOf(row), row]));
}

/** A count with no operation, like a SKU's initial quantity: every client knows that type. */
function toBalanceRow(row: Row): SqlRow {
  return {
    id: row.id,
    type: 'count',
    location: row.location,
    ...Object.fromEntries(DELTAS.map((delta) => [delta, row[delta]])),
    reason: 'balance brought forward',
    reference: null,
    actor: null,
    operation_id: null,
    created_at: row.createdAt,
  };
}
