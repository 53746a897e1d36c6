import type { EntityManager } from 'typeorm';
import { inStatements, type SqlRow, type Statement } from '../../platform/database/bulk-sql.js';
import { isPacked, readAnswer } from './packed-answer.js';

/** The record of a keyed operation that succeeded, from which its repeats are answered. */
export interface Receipt {
  /** 0 until it is inserted. */
  id: number;
  key: string;
  fingerprint: string;
  /** The body of the answer as JSON, but for the id. */
  answer: string;
}

const SELECT = 'SELECT id, idempotency_key AS `key`, fingerprint, answer FROM stock_operation';

/** A plain read. Locking a key that is absent would deadlock with another batch's insert. */
export function selectReceipts(keys: string[]): Iterable<Statement> {
  return inStatements(`${SELECT} WHERE idempotency_key`, keys);
}

export async function findReceipt(db: EntityManager, id: number): Promise<Receipt | undefined> {
  const [receipt] = toReceipts(await db.query(`${SELECT} WHERE id = ?`, [id])).values();
  return receipt;
}

export function toReceipts(rows: unknown[]): Map<string, Receipt> {
  const unpacked = (row: Receipt): Receipt =>
    isPacked(row.answer) ? { ...row, answer: JSON.stringify(readAnswer(row.answer)) } : row;
  return new Map((rows as Receipt[]).map((row) => [row.key, unpacked(row)]));
}

export function receiptRow({ key, fingerprint, answer }: Receipt, now: number): SqlRow {
  return { idempotency_key: key, fingerprint, answer, created_at: now };
}
