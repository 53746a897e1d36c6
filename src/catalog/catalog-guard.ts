import type { EntityManager } from 'typeorm';

/**
 * Makes catalog writers take turns until the transaction ends. Call it before reading what the
 * write depends on.
 *
 * The catalog's rules span rows: "A under B" and "B under A" are each valid alone, and share no row
 * to collide on. The lock is a row, not a Redis key, so it cannot run out while its holder writes.
 */
export async function lockCatalog(tx: EntityManager): Promise<void> {
  const lock = 'UPDATE catalog_guard SET revision = revision + 1 WHERE id = 1';
  const { affected } = await tx.queryRunner!.query(lock, [], true);
  // Without the row, nothing would be locked. Of two writers that both insert it, one is run again.
  if (!affected) await tx.query('INSERT INTO catalog_guard (id, revision) VALUES (1, 1)');
}

/** How often the guard has been taken, by this transaction and by committed ones. */
export async function catalogRevision(db: EntityManager): Promise<number | undefined> {
  const [guard] = await db.query<{ revision: number }[]>('SELECT revision FROM catalog_guard');
  return guard?.revision;
}
