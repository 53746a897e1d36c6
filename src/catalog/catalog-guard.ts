import type { EntityManager } from 'typeorm';
import type { Database } from '../platform/database/database.js';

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

type WriteMethod = (...args: never[]) => Promise<unknown>;

/**
 * For a method whose transaction calls {@link lockCatalog}; put it above the cache's decorator.
 * One such transaction in each replica waits for the guard row. The others wait in the process,
 * so that an import cannot make them fill the connection pool.
 */
export function CatalogWrite() {
  return <Method extends WriteMethod>(
    _target: { readonly database: Database },
    _name: string,
    descriptor: TypedPropertyDescriptor<Method>,
  ): void => {
    const method = descriptor.value!;
    descriptor.value = function (this: { database: Database }, ...args) {
      return this.database.serializeWrites(() => method.apply(this, args));
    } as Method;
  };
}

/** How often the guard has been taken, by this transaction and by committed ones. */
export async function catalogRevision(db: EntityManager): Promise<number | undefined> {
  const [guard] = await db.query<{ revision: number }[]>('SELECT revision FROM catalog_guard');
  return guard?.revision;
}
