import type { Database } from '../../platform/database/database.js';
import { isPacked, packAnswer } from '../store/packed-answer.js';
import { oldPrefix, readProgress, saveProgress } from './task.js';

/** To give an answer's length, the database reads all of it. */
const PAGE_SIZE = 200;
/** About 30 lines. Less would not repay a commit. */
const MIN_LENGTH = 2048;

/**
 * Packs large answers. Two replicas that do so at once write the same text.
 * An answer that cannot be packed is reported to `onSkipped`, and stays as it is.
 */
export async function* packReceipts(
  database: Database,
  cutoff: number,
  onSkipped: (id: number, error: unknown) => void,
): AsyncGenerator<number> {
  for (;;) {
    const rows = await database.read(async (db) =>
      db.query<{ id: number; createdAt: number; size: number }[]>(
        `SELECT id, created_at AS createdAt, LENGTH(answer) AS size FROM stock_operation
          WHERE id > ? ORDER BY id LIMIT ${PAGE_SIZE}`,
        [await readProgress(db, 'pack')],
      ),
    );
    const page = oldPrefix(rows, cutoff);
    if (page.length === 0) return;
    for (const { id, size } of page) {
      if (size >= MIN_LENGTH) yield await packReceipt(database, id, onSkipped);
    }
    await database.transaction((tx) => saveProgress(tx, 'pack', page.at(-1)!.id));
    yield 0;
  }
}

async function packReceipt(
  database: Database,
  id: number,
  onSkipped: (id: number, error: unknown) => void,
): Promise<number> {
  const [row] = await database.read((db) =>
    db.query<{ answer: string }[]>('SELECT answer FROM stock_operation WHERE id = ?', [id]),
  );
  // Another replica may have packed or deleted it meanwhile.
  if (!row || isPacked(row.answer)) return 0;
  const packed = await packAnswer(row.answer).catch((error: unknown) => onSkipped(id, error));
  if (!packed || packed.length >= Buffer.byteLength(row.answer)) return 0;
  await database.transaction(async (tx) => {
    await tx.query('UPDATE stock_operation SET answer = ? WHERE id = ?', [packed, id]);
    await saveProgress(tx, 'pack', id);
  });
  return 1;
}
