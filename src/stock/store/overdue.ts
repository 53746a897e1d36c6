import type { EntityManager } from 'typeorm';
import type { ForceIndex } from '../../platform/database/dialect.js';

/** A reservation that is still held after its time. */
export interface Overdue {
  id: number;
  expiresAt: number;
  skus: string[];
}

/** The longest overdue first, after `after`, with up to `maxLines` lines among them. */
export async function findOverdue(
  db: EntityManager,
  now: number,
  after: Overdue | undefined,
  maxLines: number,
  forceIndex: ForceIndex,
): Promise<Overdue[]> {
  const { id = 0, expiresAt = Number.MIN_SAFE_INTEGER } = after ?? {};
  const lines = await db.query<{ id: number; expiresAt: number; sku: string }[]>(
    `SELECT id, expires_at AS expiresAt, sku
      FROM stock_reservation${forceIndex('stock_reservation_due')}
      CROSS JOIN stock_reservation_line ON reservation_id = id
      WHERE status = 'held' AND expires_at <= ? AND (expires_at > ? OR expires_at = ? AND id > ?)
      ORDER BY expires_at, id LIMIT ?`,
    [now, expiresAt, expiresAt, id, maxLines],
  );
  const found: Overdue[] = [];
  for (const { id, expiresAt, sku } of lines) {
    if (found.at(-1)?.id === id) found.at(-1)!.skus.push(sku);
    else found.push({ id, expiresAt, skus: [sku] });
  }
  // The limit may have cut off some lines of the last one. If it is alone, its batch finds them.
  return lines.length === maxLines && found.length > 1 ? found.slice(0, -1) : found;
}
