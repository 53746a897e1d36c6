import type { EntityManager } from 'typeorm';
import { insertStatements, selectIn, type Statement } from '../../platform/database/bulk-sql.js';
import type { ForceIndex } from '../../platform/database/dialect.js';
import { CursorExpired, newNonce, type Position } from '../cursor.js';
import type { EventType } from '../event.js';
import type { DatedEvent } from './outbox.js';

// Ids in `event_feed` have no gaps. Its first row is never served: it is there so that the oldest
// valid cursor has a row to be checked against. The migration inserts one, and pruning leaves one.

export interface StoredEvent extends Position {
  type: EventType;
  createdAt: number;
  actor: string | null;
  /** As JSON. */
  data: string;
}

export interface Progress {
  lastId: number;
  /** When the outbox's first committed row was written, or null if it has none. */
  unnumberedSince: number | null;
}

/** Which events to find: the first `limit` of these types after an id. */
export interface Selection {
  afterId: number;
  types?: EventType[];
  limit: number;
}

const ofFirst = (column: string, order = 'id'): string =>
  `COALESCE((SELECT ${column} FROM event_feed ORDER BY ${order} LIMIT 1), 0)`;
const ofLast = (column: string): string => ofFirst(column, 'id DESC');

export const SELECT_LAST_ID: Statement = { sql: `SELECT ${ofLast('id')} AS lastId` };

export async function readProgress(db: EntityManager): Promise<Progress> {
  const [progress] = await db.query<[Progress]>(`${SELECT_LAST_ID.sql},
    (SELECT created_at FROM event_outbox ORDER BY id LIMIT 1) AS unnumberedSince`);
  return progress;
}

export function insertEvents(events: DatedEvent[], lastId: number): Iterable<Statement> {
  const nonce = newNonce();
  const rows = events.map(({ type, actor, createdAt, data }, at) => {
    const json = JSON.stringify(data);
    const size = Buffer.byteLength(json);
    return { id: lastId + 1 + at, nonce, type, actor, created_at: createdAt, size, data: json };
  });
  return insertStatements('event_feed', rows);
}

/** From `after`, or the oldest valid position, to the end. Throws if `after` is no longer valid. */
export async function readRange(
  db: EntityManager,
  after?: Position,
): Promise<{ start: Position; end: Position }> {
  type Row = Record<'firstId' | 'firstNonce' | 'lastId' | 'lastNonce' | 'afterNonce', number>;
  const [row] = await db.query<[Row]>(
    `SELECT ${ofFirst('id')} AS firstId, ${ofFirst('nonce')} AS firstNonce,
      ${ofLast('id')} AS lastId, ${ofLast('nonce')} AS lastNonce,
      COALESCE((SELECT nonce FROM event_feed WHERE id = ?), 0) AS afterNonce`,
    [after?.id ?? 0],
  );
  if (after && after.id < row.firstId) throw new CursorExpired('pruned');
  if (after && (after.id > row.lastId || after.nonce !== row.afterNonce)) {
    throw new CursorExpired('restored');
  }
  return {
    start: after ?? { id: row.firstId, nonce: row.firstNonce },
    end: { id: row.lastId, nonce: row.lastNonce },
  };
}

/** Each type is read by itself from the index, so a rare one costs no scan past the others. */
export function findSizes(
  db: EntityManager,
  { afterId, types, limit }: Selection,
  forceIndex: ForceIndex,
): Promise<{ id: number; size: number }[]> {
  const page = 'id > ? ORDER BY id LIMIT ?';
  if (!types) return db.query(`SELECT id, size FROM event_feed WHERE ${page}`, [afterId, limit]);
  const ofType = `SELECT id, size FROM event_feed${forceIndex('event_feed_type')} WHERE type = ? AND ${page}`;
  const distinct = [...new Set(types)];
  const all = distinct.map((_, at) => `SELECT * FROM (${ofType}) type${at}`).join(' UNION ALL ');
  const values = distinct.flatMap((type) => [type, afterId, limit]);
  return db.query(`${all} ORDER BY id LIMIT ?`, [...values, limit]);
}

/** `ids` must be in rising order. */
export function findEvents(db: EntityManager, ids: number[]): Promise<StoredEvent[]> {
  const select = 'SELECT id, nonce, type, created_at AS createdAt, actor, data FROM event_feed';
  return selectIn(db, `${select} WHERE id`, ids, 'ORDER BY id');
}

/** The ids of up to `limit` of the oldest events, up to the first that was made after `cutoff`. */
export async function findOld(db: EntityManager, cutoff: number, limit: number): Promise<number[]> {
  const rows = await db.query<{ id: number; createdAt: number }[]>(
    'SELECT id, created_at AS createdAt FROM event_feed ORDER BY id LIMIT ? OFFSET 1',
    [limit],
  );
  const young = rows.findIndex((row) => row.createdAt > cutoff);
  return rows.slice(0, young < 0 ? limit : young).map((row) => row.id);
}

/** The event `id` stays as the first row, so a reader that has had it can go on. */
export async function pruneThrough(tx: EntityManager, id: number): Promise<void> {
  await tx.query('DELETE FROM event_feed WHERE id < ?', [id]);
}
