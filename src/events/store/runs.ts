import { chunks } from '../../platform/database/bulk-sql.js';
import type { Position } from '../cursor.js';
import type { EventType } from '../event.js';
import { pack, unpack, type DatedEvent, type Packed } from './packed.js';

// A row of `event_feed` is a run: events of one type that follow each other. Every line of every
// cart is an event, and a row for each would cost the database more than the sales themselves.

export const MAX_EVENTS_PER_RUN = 100;
/** A reader fetches whole runs, so a large event gets one of its own. */
const MAX_CHARACTERS_PER_RUN = 16_000;

/** Its position is that of its last event. */
export interface Run extends Position {
  type: EventType;
  /** When its newest event was made. */
  createdAt: number;
  count: number;
  /** A JSON list of {@link Member}s. */
  events: string;
}

type Member = [createdAt: number, event: Packed];

export type StoredEvent = DatedEvent & Position;

/** Numbers the events from `lastId + 1` on. */
export function* toRuns(events: DatedEvent[], lastId: number, nonce: number): Generator<Run> {
  let id = lastId;
  for (const ofOneType of splitByType(events)) {
    const encoded = ofOneType.map((event) => {
      const member: Member = [event.createdAt, pack(event)];
      return { createdAt: event.createdAt, json: JSON.stringify(member) };
    });
    const lengthOf = ({ json }: { json: string }): number => json.length;
    for (const run of chunks(encoded, MAX_EVENTS_PER_RUN, lengthOf, MAX_CHARACTERS_PER_RUN)) {
      id += run.length;
      yield {
        id,
        nonce,
        type: ofOneType[0]!.type,
        createdAt: Math.max(...run.map(({ createdAt }) => createdAt)),
        count: run.length,
        events: `[${run.map(({ json }) => json).join()}]`,
      };
    }
  }
}

function splitByType(events: DatedEvent[]): DatedEvent[][] {
  const parts: DatedEvent[][] = [];
  for (const event of events) {
    const part = parts.at(-1);
    if (part?.[0]!.type === event.type) part.push(event);
    else parts.push([event]);
  }
  return parts;
}

export function eventsOf({
  id,
  nonce,
  events,
}: Pick<Run, 'id' | 'nonce' | 'events'>): StoredEvent[] {
  const members = JSON.parse(events) as Member[];
  const firstId = id - members.length + 1;
  return members.map(([createdAt, packed], at) =>
    Object.assign(unpack(packed, createdAt), { id: firstId + at, nonce }),
  );
}
