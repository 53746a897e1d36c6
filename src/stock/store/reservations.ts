import type { EntityManager } from 'typeorm';
import { listOf } from './sql.js';

/** Some reservation that still holds one of these SKUs. */
export async function findHold(
  db: EntityManager,
  skus: string[],
  now: number,
): Promise<{ id: number; sku: string } | undefined> {
  const [hold] = await db.query<{ id: number; sku: string }[]>(
    `SELECT id, sku FROM stock_reservation JOIN stock_reservation_line ON reservation_id = id
      WHERE status = 'held' AND expires_at > ? AND sku IN ${listOf(skus)} LIMIT 1`,
    [now, ...skus],
  );
  return hold;
}
