import type { Pipeline } from '../platform/database/pipeline.js';
import type { CacheDelay } from './cache-delay.js';
import { insertEvents, SELECT_LAST_ID } from './store/feed.js';
import { deleteOutbox, selectOutboxEvents, selectOutboxRows, toEvents } from './store/outbox.js';
import type { OutboxRow } from './store/outbox.js';
import type { DatedEvent } from './store/packed.js';
import { idsWithinSize } from './within-size.js';

const MAX_ROWS = 500;
/** A few thousand events: few enough that requests do not wait long for the event loop. */
const MAX_CHARACTERS = 150_000;

/** What one transaction of numbering did. */
export interface Pass {
  lastId: number;
  events: number;
  /** It left rows in the outbox, because of its bounds. */
  hasMore: boolean;
  /** It left rows that are not due for this long. */
  waitMs?: number;
}

/**
 * Moves committed events from the outbox to the feed, and gives them their ids.
 *
 * An id that was taken in the change's own transaction would lose events:
 * 1. Writer A takes 10, and writer B takes 11.
 * 2. B commits. A reader gets 11, and from now on asks for what comes after 11.
 * 3. A commits, and the reader never sees 10.
 *
 * The outbox's ids are enough to order the changes of one SKU or product: the second writer had
 * to wait for the first one's commit before it could append.
 *
 * Replicas need no lock to do this at the same time:
 * 1. Two of them read that the last id is 10, and then read the same rows.
 * 2. Both insert a run that begins at 11. The unique key on that fails the second, which is run
 *    again from the start.
 */
export async function numberEvents(tx: Pipeline, delay: CacheDelay): Promise<Pass> {
  // The last id is read first. Read later, it could follow another pass over these same rows.
  const found = await tx.send({ last: [SELECT_LAST_ID], rows: [selectOutboxRows(MAX_ROWS)] });
  const [{ lastId }] = found.last as [{ lastId: number }];
  const { due, waitMs } = delay.split(found.rows as OutboxRow[]);
  const ids = idsWithinSize(due, MAX_CHARACTERS);

  const { rows } = await tx.send({ rows: selectOutboxEvents(ids) });
  const events = withoutReplacedLevels(toEvents(rows));
  // All locks are taken in this one round trip, so a replica that freezes holds up no other.
  await tx.commit({ insert: insertEvents(events, lastId), remove: deleteOutbox(ids) });
  return {
    lastId: lastId + events.length,
    events: events.length,
    hasMore: ids.length < due.length || ids.length === MAX_ROWS,
    waitMs,
  };
}

/** Keeps only each SKU's last `stock.changed`, so a hot SKU adds one event to a pass. */
function withoutReplacedLevels(events: DatedEvent[]): DatedEvent[] {
  const last = new Map<string, DatedEvent>();
  for (const event of events) if (event.type === 'stock.changed') last.set(event.data.sku, event);
  return events.filter(
    (event) => event.type !== 'stock.changed' || last.get(event.data.sku) === event,
  );
}
