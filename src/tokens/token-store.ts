import { MoreThan, type EntityManager } from 'typeorm';
import { Problem } from '../platform/problem.js';
import { TOKEN_TABLE, TokenEntity } from './token.entity.js';
import type { NewToken, Token } from './token.schemas.js';

/** Every replica keeps them all in memory, and reloads them with one query. */
const MAX_TOKENS = 1000;

const toToken = ({ id, name, scopes, createdAt }: TokenEntity): Token => ({
  id,
  name,
  scopes,
  createdAt: new Date(createdAt).toISOString(),
});

export async function findTokens(
  db: EntityManager,
  afterId: number,
  limit: number,
): Promise<Token[]> {
  const where = { id: MoreThan(afterId) };
  return (await db.find(TokenEntity, { where, order: { id: 'ASC' }, take: limit })).map(toToken);
}

/** Creators take turns on the oldest row, or two could both count 999 and both insert. */
export async function claimRoom(tx: EntityManager, forUpdate: string): Promise<void> {
  await tx.query(`SELECT id FROM ${TOKEN_TABLE} ORDER BY id LIMIT 1 ${forUpdate}`);
  if ((await tx.count(TokenEntity)) < MAX_TOKENS) return;
  const detail = `There may be ${MAX_TOKENS} named tokens at most. Revoke one first.`;
  throw new Problem(409, 'too_many_tokens', detail);
}

export async function insertToken(
  tx: EntityManager,
  { name, scopes }: NewToken,
  digest: string,
): Promise<Token> {
  const nameKey = name.toLowerCase();
  // If another writer is quicker, the unique key fails the insert, and the rerun sees it here.
  const holder = await tx.findOneBy(TokenEntity, { nameKey });
  if (holder) throw new Problem(409, 'name_taken', `The name is taken by token ${holder.id}.`);
  const row = { name, nameKey, scopes: [...new Set(scopes)], digest, createdAt: Date.now() };
  const { identifiers } = await tx.insert(TokenEntity, row);
  return toToken({ ...row, id: identifiers[0]!.id as number });
}

export async function deleteToken(tx: EntityManager, id: number): Promise<void> {
  const { affected } = await tx.delete(TokenEntity, { id });
  if (!affected) throw Problem.notFound('token', id);
}
