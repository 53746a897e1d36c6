import { MoreThan, type EntityManager } from 'typeorm';
import { Problem } from '../platform/problem.js';
import { UserEntity } from './user.entity.js';
import type { NewUser, User, UserChanges } from './user.schemas.js';

const toUser = ({ id, username, email, displayName }: User): User => ({
  id,
  username,
  email,
  displayName,
});

export async function findUser(db: EntityManager, id: number): Promise<User | null> {
  const row = await db.findOneBy(UserEntity, { id });
  return row && toUser(row);
}

/** Keeps other writers from the user until the transaction ends. */
export async function lockUser(tx: EntityManager, id: number, forUpdate: string): Promise<User> {
  await tx.query(`SELECT id FROM user WHERE id = ?${forUpdate}`, [id]);
  const user = await findUser(tx, id);
  if (!user) throw Problem.notFound('user', id);
  return user;
}

export function findUsers(db: EntityManager, afterId: number, limit: number): Promise<User[]> {
  // Raw rows: making entities of 100,000 users would take longer than fetching them.
  return db
    .createQueryBuilder(UserEntity, 'u')
    .select(['id', 'username', 'email', 'display_name AS displayName'])
    .where({ id: MoreThan(afterId) })
    .orderBy('id')
    .limit(limit)
    .getRawMany<User>();
}

export async function insertUser(tx: EntityManager, user: NewUser): Promise<User> {
  const row = { displayName: null, ...user, ...(await claimKeys(tx, user)) };
  const { identifiers } = await tx.insert(UserEntity, row);
  return toUser({ ...row, id: identifiers[0]!.id as number });
}

/** For a user that the transaction has locked. */
export async function updateUser(
  tx: EntityManager,
  user: User,
  changes: UserChanges,
): Promise<User> {
  const { id } = user;
  await tx.update(UserEntity, { id }, { ...changes, id, ...(await claimKeys(tx, changes, id)) });
  return toUser({ ...user, ...changes, id });
}

export async function deleteUser(tx: EntityManager, id: number): Promise<void> {
  await tx.delete(UserEntity, { id });
}

/** The unique keys for these fields. If another writer is quicker, the rerun sees it here. */
async function claimKeys(
  tx: EntityManager,
  fields: UserChanges,
  ownId?: number,
): Promise<Partial<UserEntity>> {
  const keys: Partial<UserEntity> = {};
  for (const field of ['username', 'email'] as const) {
    const key = fields[field]?.toLowerCase();
    if (key === undefined) continue;
    const holder = await tx.findOneBy(UserEntity, { [`${field}Key`]: key });
    if (holder && holder.id !== ownId) {
      throw new Problem(409, `${field}_taken`, `The ${field} is taken by user ${holder.id}.`);
    }
    keys[`${field}Key`] = key;
  }
  return keys;
}
