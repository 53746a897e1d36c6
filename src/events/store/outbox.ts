import type { EntityManager } from 'typeorm';
import {
  chunks,
  inStatements,
  insertStatement,
  type Statement,
} from '../../platform/database/bulk-sql.js';
import { isOfCatalog, type EventType, type EventWithActor } from '../event.js';
import { pack, unpack, type DatedEvent, type Packed } from './packed.js';

const EVENTS_PER_ROW = 500;

/** What numbering needs to know of a row before it fetches the events. */
export interface OutboxRow {
  id: number;
  /** 1 if it has an event of a product or a category. */
  ofCatalog: number;
  size: number;
}

function* encode(events: Iterable<EventWithActor>): Generator<{ type: EventType; json: string }> {
  for (const event of events) yield { type: event.type, json: JSON.stringify(pack(event)) };
}

export function* insertOutbox(events: Iterable<EventWithActor>): Generator<Statement> {
  for (const chunk of chunks(encode(events), EVENTS_PER_ROW, ({ json }) => json.length)) {
    const list = `[${chunk.map(({ json }) => json).join()}]`;
    const row = {
      created_at: Date.now(),
      of_catalog: Number(chunk.some(({ type }) => isOfCatalog(type))),
      size: list.length,
      events: list,
    };
    yield insertStatement('event_outbox', [row]);
  }
}

/** Selects an {@link OutboxRow} for each of the oldest committed rows. */
export function selectOutboxRows(limit: number): Statement {
  const sql = 'SELECT id, of_catalog AS ofCatalog, size FROM event_outbox ORDER BY id LIMIT ?';
  return { sql, values: [limit] };
}

/** `ids` must be in rising order. */
export function selectOutboxEvents(ids: number[]): Iterable<Statement> {
  const select = 'SELECT created_at AS createdAt, events FROM event_outbox WHERE id';
  return inStatements(select, ids, 'ORDER BY id');
}

export function toEvents(rows: unknown[]): DatedEvent[] {
  return (rows as { createdAt: number; events: string }[]).flatMap(({ createdAt, events }) =>
    (JSON.parse(events) as Packed[]).map((packed) => unpack(packed, createdAt)),
  );
}

/** One by one: for a list of ids, MariaDB scans a small table and waits for its uncommitted rows. */
export function deleteOutbox(ids: number[]): Statement[] {
  return ids.map((id) => ({ sql: 'DELETE FROM event_outbox WHERE id = ?', values: [id] }));
}

/** The id of the newest committed row that is not above `atMost`, or null. */
export async function newestOutboxId(
  db: EntityManager,
  atMost: number = Number.MAX_SAFE_INTEGER,
): Promise<number | null> {
  const sql = 'SELECT MAX(id) AS id FROM event_outbox WHERE id <= ?';
  return (await db.query<[{ id: number | null }]>(sql, [atMost]))[0].id;
}
