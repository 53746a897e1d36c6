import { deleteIn } from '../../platform/database/bulk-sql.js';
import type { Database } from '../../platform/database/database.js';
import { oldPrefix } from './task.js';

const PAGE_SIZE = 200;

/**
 * Deletes old receipts, and so forgets their idempotency keys. Two kinds stay for a later pass:
 *
 * - That of a held reservation, whose retry would hold the units twice. A reservation never returns
 *   to `held`, so its status can be read without a lock.
 * - The newest. A copy of the table that lacks its counter goes on from the highest id in it, and
 *   must not give out the id of an earlier reservation.
 *
 * Only those are left before the young rows, so each pass can begin at the table's start.
 */
export async function* forgetKeys(database: Database, cutoff: number): AsyncGenerator<number> {
  for (let after = 0; ;) {
    const rows = await database.read((db) =>
      db.query<{ id: number; createdAt: number }[]>(
        `SELECT o.id, o.created_at AS createdAt FROM stock_operation o
          LEFT JOIN stock_reservation r ON r.id = o.id AND r.status = 'held'
          WHERE r.id IS NULL AND o.id > ? AND o.id < (SELECT MAX(id) FROM stock_operation)
          ORDER BY o.id LIMIT ${PAGE_SIZE}`,
        [after],
      ),
    );
    const ids = oldPrefix(rows, cutoff).map((row) => row.id);
    if (ids.length === 0) return;
    await database.transaction((tx) => deleteIn(tx, 'stock_operation', 'id', ids));
    after = ids.at(-1)!;
    yield ids.length;
  }
}
