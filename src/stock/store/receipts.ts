import type { EntityManager } from 'typeorm';
import { insertRows, selectIn } from '../../platform/database/bulk-sql.js';

/** The record of a keyed operation that succeeded, from which its repeats are answered. */
export interface Receipt {
  /** 0 until it is inserted. */
  id: number;
  key: string;
  fingerprint: string;
  /** The body of the answer, but for the id. */
  answer: object;
}

const BY_KEY = 'idempotency_key AS `key` FROM stock_operation WHERE idempotency_key';

/** A plain read. Locking a key that is absent would deadlock with another batch's insert. */
export async function findReceipts(
  db: EntityManager,
  keys: string[],
): Promise<Map<string, Receipt>> {
  const select = `SELECT id, fingerprint, answer, ${BY_KEY}`;
  const rows = await selectIn<Omit<Receipt, 'answer'> & { answer: string }>(db, select, keys);
  return new Map(
    rows.map((row) => [row.key, { ...row, answer: JSON.parse(row.answer) as object }]),
  );
}

/**
 * Gives the receipts their ids. If a batch on other SKUs has taken a key meanwhile, the unique
 * index fails the transaction, and its rerun finds that receipt.
 */
export async function insertReceipts(
  tx: EntityManager,
  receipts: Receipt[],
  now: number,
): Promise<void> {
  await insertRows(
    tx,
    'stock_operation',
    receipts.map(({ key, fingerprint, answer }) => ({
      idempotency_key: key,
      fingerprint,
      answer: JSON.stringify(answer),
      created_at: now,
    })),
  );
  // Read back, because the ids of one statement need not be consecutive, as in a Galera cluster.
  const byKey = new Map(receipts.map((receipt) => [receipt.key, receipt]));
  const select = `SELECT id, ${BY_KEY}`;
  const rows = await selectIn<{ id: number; key: string }>(tx, select, byKey.keys());
  for (const { id, key } of rows) byKey.get(key)!.id = id;
}
