import type { EntityManager } from 'typeorm';

// A sale has a row in `stock_sale_pending` from its creation until its end is announced.
// `announced_end` is null until its start is, and then the end that readers of the feed know of.

export async function addPending(tx: EntityManager, id: number): Promise<void> {
  await tx.query('INSERT INTO stock_sale_pending (sale_id) VALUES (?)', [id]);
}

export async function removePending(tx: EntityManager, id: number): Promise<void> {
  await tx.query('DELETE FROM stock_sale_pending WHERE sale_id = ?', [id]);
}

export async function setAnnouncedEnd(tx: EntityManager, id: number, end: number): Promise<void> {
  await tx.query('UPDATE stock_sale_pending SET announced_end = ? WHERE sale_id = ?', [end, id]);
}

export interface DueSale {
  id: number;
  announcedEnd: number | null;
}

/** Sales that have started, ended or had their end moved since they were last announced. */
export function findDue(db: EntityManager, now: string | number, id?: number): Promise<DueSale[]> {
  return db.query(
    `SELECT id, announced_end AS announcedEnd FROM stock_sale_pending JOIN stock_sale ON id = sale_id
      WHERE starts_at <= ${now} ${id === undefined ? '' : `AND id = ${id}`}
        AND (announced_end IS NULL OR announced_end <> ends_at OR ends_at <= ${now})
      ORDER BY starts_at, id LIMIT 100`,
  );
}
