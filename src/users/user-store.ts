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

export async function updateUser(
  tx: EntityManager,
  id: number,
  changes: UserChanges,
): Promise<User> {
  if (Object.keys(changes).length > 0 && (await tx.existsBy(UserEntity, { id }))) {
    await tx.update(UserEntity, { id }, { ...changes, id, ...(await claimKeys(tx, changes, id)) });
  }
  const user = await findUser(tx, id);
  if (!user) throw Problem.notFound('user', id);
  return user;
}

export async function deleteUser(tx: EntityManager, id: number): Promise<void> {
  const { affected } = await tx.delete(UserEntity, { id });
  if (!affected) throw Problem.notFound('user', id);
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
