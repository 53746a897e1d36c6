import type { EntityManager } from 'typeorm';

/**
 * Works through the rows that were made up to `cutoff`, in short transactions. After each, it yields
 * how many rows that one changed, and may be paused or ended there.
 */
export type Task = (cutoff: number) => AsyncGenerator<number>;

/** The tasks whose rows stay in their table, and which therefore store how far they have come. */
type Tracked = 'pack' | 'fold';

/**
 * The rows before the first that is too young. Ids follow time closely, so a task needs no index on
 * time, which every sale would pay for. And where clocks disagreed, it is late rather than early.
 */
export function oldPrefix<Row extends { createdAt: number }>(rows: Row[], cutoff: number): Row[] {
  const young = rows.findIndex((row) => row.createdAt > cutoff);
  return young < 0 ? rows : rows.slice(0, young);
}

export async function readProgress(db: EntityManager, task: Tracked, lock = ''): Promise<number> {
  const [{ lastId }] = await db.query<[{ lastId: number }]>(
    `SELECT last_id AS lastId FROM stock_retention WHERE task = ? ${lock}`,
    [task],
  );
  return lastId;
}

/** Never moves back, whichever of two replicas commits last. */
export async function saveProgress(tx: EntityManager, task: Tracked, id: number): Promise<void> {
  await tx.query('UPDATE stock_retention SET last_id = ? WHERE task = ? AND last_id < ?', [
    id,
    task,
    id,
  ]);
}
