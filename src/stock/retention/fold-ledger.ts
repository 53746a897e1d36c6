import type { EntityManager } from 'typeorm';
import {
  deleteIn,
  insertRows,
  selectIn,
  updateRows,
  type SqlRow,
} from '../../platform/database/bulk-sql.js';
import type { Database } from '../../platform/database/database.js';
import { oldPrefix, readProgress, saveProgress } from './task.js';

const PAGE_SIZE = 500;

interface Row {
  id: number;
  sku: string;
  onHandDelta: number;
  reservedDelta: number;
  createdAt: number;
}

const DELTAS =
  'on_hand_delta AS onHandDelta, reserved_delta AS reservedDelta, created_at AS createdAt';

/**
 * Adds each SKU's old ledger rows into its first one, its balance row, and deletes them. The sums
 * are the same before and after each commit, so the audit need not know. The balance row keeps its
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
    `SELECT id, sku, ${DELTAS} FROM stock_movement
      WHERE id > ? AND id < (SELECT MAX(id) FROM stock_movement) ORDER BY id LIMIT ${PAGE_SIZE}`,
    [after],
  );
  const page = oldPrefix(rows, cutoff);
  if (page.length === 0) return 0;

  const balances = await findBalances(tx, page);
  const opened: SqlRow[] = [];
  const absorbed: number[] = [];
  for (const row of page) {
    const balance = balances.get(row.sku);
    if (balance) {
      balance.onHandDelta += row.onHandDelta;
      balance.reservedDelta += row.reservedDelta;
      balance.createdAt = row.createdAt;
      absorbed.push(row.id);
    } else {
      balances.set(row.sku, row);
      opened.push({ sku: row.sku, movement_id: row.id });
    }
  }
  await insertRows(tx, 'stock_balance', opened);
  await updateRows(tx, 'stock_movement', [...balances.values()].map(toBalanceRow));
  await deleteIn(tx, 'stock_movement', 'id', absorbed);
  await saveProgress(tx, 'fold', page.at(-1)!.id);
  return page.length;
}

async function findBalances(tx: EntityManager, page: Row[]): Promise<Map<string, Row>> {
  const balances = await selectIn<Row>(
    tx,
    `SELECT id, b.sku, ${DELTAS} FROM stock_balance b JOIN stock_movement ON id = movement_id WHERE b.sku`,
    new Set(page.map((row) => row.sku)),
  );
  return new Map(balances.map((row) => [row.sku, row]));
}

/** A count with no operation, like a SKU's initial quantity: every client knows that type. */
function toBalanceRow({ id, onHandDelta, reservedDelta, createdAt }: Row): SqlRow {
  return {
    id,
    type: 'count',
    on_hand_delta: onHandDelta,
    reserved_delta: reservedDelta,
    reason: 'balance brought forward',
    reference: null,
    actor: null,
    operation_id: null,
    created_at: createdAt,
  };
}
