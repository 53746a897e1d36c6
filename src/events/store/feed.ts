import type { EntityManager } from 'typeorm';
import { insertStatements, selectIn, type Statement } from '../../platform/database/bulk-sql.js';
import type { ForceIndex } from '../../platform/database/dialect.js';
import { CursorExpired, newNonce, type Position } from '../cursor.js';
import type { EventType } from '../event.js';
import { idsWithinSize } from '../within-size.js';
import type { DatedEvent } from './packed.js';
import { eventsOf, MAX_EVENTS_PER_RUN, toRuns, type Run, type StoredEvent } from './runs.js';

// Events' ids have no gaps. The first row of `event_feed` is never served: it is there so that the
// oldest valid cursor has a row to be checked against. The migration inserts one, and pruning leaves one.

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

/** What is known of a run before its events are fetched. `count` leaves out those not selected. */
export interface FoundRun {
  id: number;
  count: number;
  size: number;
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
  const rows = Array.from(toRuns(events, lastId, newNonce()), ({ createdAt, ...run }) => {
    const size = Buffer.byteLength(run.events);
    return { ...run, first_id: run.id - run.count + 1, created_at: createdAt, size };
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
      COALESCE((SELECT nonce FROM event_feed WHERE id >= ? ORDER BY id LIMIT 1), 0) AS afterNonce`,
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

/** The position that the last `count` events follow, or the oldest valid one if there are fewer. */
export async function positionBeforeLast(db: EntityManager, count: number): Promise<Position> {
  const { start, end } = await readRange(db);
  const id = Math.max(start.id, end.id - count);
  const [run] = await db.query<{ nonce: number }[]>(
    'SELECT nonce FROM event_feed WHERE id >= ? ORDER BY id LIMIT 1',
    [id],
  );
  return run ? { id, nonce: run.nonce } : start;
}

/** The runs that hold the selected events, in order. */
export async function findRuns(
  db: EntityManager,
  selection: Selection,
  forceIndex: ForceIndex,
): Promise<FoundRun[]> {
  const { sql, values } = selectRuns(selection, forceIndex);
  const found: FoundRun[] = [];
  let room = selection.limit;
  for (const run of await db.query<FoundRun[]>(sql, values)) {
    if (room === 0) break;
    const count = Math.min(run.count, run.id - selection.afterId, room);
    found.push({ ...run, count });
    room -= count;
  }
  return found;
}

/** Each type is read by itself from the index, so a rare one costs no scan past the others. */
function selectRuns({ afterId, types, limit }: Selection, forceIndex: ForceIndex): Statement {
  const select = 'SELECT id, count, size FROM event_feed';
  if (!types) {
    const values = [afterId, afterId + limit + MAX_EVENTS_PER_RUN];
    return { sql: `${select} WHERE id > ? AND id < ? ORDER BY id`, values };
  }
  const ofType = `${select}${forceIndex('event_feed_type')} WHERE type = ? AND id > ? ORDER BY id LIMIT ?`;
  const distinct = [...new Set(types)];
  const all = distinct.map((_, at) => `SELECT * FROM (${ofType}) type${at}`).join(' UNION ALL ');
  const values = distinct.flatMap((type) => [type, afterId, limit]);
  return { sql: `${all} ORDER BY id LIMIT ?`, values: [...values, limit] };
}

export const countOf = (runs: FoundRun[]): number => runs.reduce((sum, run) => sum + run.count, 0);

/** The selected events in the first of these runs, as many runs as fit in `maxBytes`. */
export async function findEvents(
  db: EntityManager,
  runs: FoundRun[],
  { afterId, limit }: Selection,
  maxBytes: number,
): Promise<StoredEvent[]> {
  const select = 'SELECT id, nonce, events FROM event_feed WHERE id';
  const rows = await selectIn<Run>(db, select, idsWithinSize(runs, maxBytes), 'ORDER BY id');
  const events = rows.flatMap(eventsOf).filter(({ id }) => id > afterId);
  return events.slice(0, limit);
}

/** Up to `limit` of the oldest runs, up to the first that has an event made after `cutoff`. */
export async function findOld(
  db: EntityManager,
  cutoff: number,
  limit: number,
): Promise<FoundRun[]> {
  const rows = await db.query<(FoundRun & { createdAt: number })[]>(
    'SELECT id, count, size, created_at AS createdAt FROM event_feed ORDER BY id LIMIT ? OFFSET 1',
    [limit],
  );
  const young = rows.findIndex((row) => row.createdAt > cutoff);
  return rows.slice(0, young < 0 ? limit : young);
}

/** The run `id` stays as the first row, so a reader that has had all of it can go on. */
export async function pruneThrough(tx: EntityManager, id: number): Promise<void> {
  await tx.query('DELETE FROM event_feed WHERE id < ?', [id]);
}
