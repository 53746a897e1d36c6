import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { EntityManager } from 'typeorm';
import { Database, type Work } from '../platform/database/database.js';
import { Overload } from '../platform/overload.js';
import { Problem } from '../platform/problem.js';
import { idOfCursor, toCursor, toPosition } from './cursor.js';
import type { EventType } from './event.js';
import { FeedPoller } from './feed-poller.js';
import { countOf, findEvents, findRuns, positionBeforeLast, readRange } from './store/feed.js';
import { newestOutboxId } from './store/outbox.js';
import type { StoredEvent } from './store/runs.js';
import { MAX_WAITERS, Waiters } from './waiters.js';

/** Of the events as they are stored. A page has at least one event, however large. */
const MAX_PAGE_BYTES = 1_000_000;
/** One event can wake every waiter, and they must not take all of the pool's connections. */
const READS_AT_ONCE = 2;
const MAX_QUEUED_READS = 2 * MAX_WAITERS;
const MAX_QUEUED_MS = 2000;
const MAX_LAG_COUNT = 10_000;
/** How long {@link EventFeed.end} waits for committed events to be numbered, and how often it looks. */
const CATCH_UP = { limitMs: 1000, everyMs: 25 };

export interface FeedQuery {
  /** A cursor. Without it, the page begins at the oldest event that is kept. */
  after?: string;
  types?: EventType[];
  limit: number;
  /** If there is no event yet, how long to wait for one. */
  waitMs?: number;
  /** Ends the wait. */
  signal?: AbortSignal;
}

export interface FeedEntry {
  id: number;
  /** Just after this event. No other event has the same one, even after a restore. */
  cursor: string;
  /** The event, as readers get it. */
  json: string;
}

export interface FeedPage {
  entries: readonly FeedEntry[];
  /** After the entries, and after any events of other types that follow them. */
  cursor: string;
}

export interface Lag {
  /** How many events follow the cursor, counting up to 10,000. */
  events: number;
  /** When the first of them was made. */
  oldestAt: number | null;
}

/** Reads numbered events. A cursor that is no longer valid gets `CursorExpired`. */
@Injectable()
export class EventFeed {
  private readonly withReadSlot = pLimit(READS_AT_ONCE);
  /** Readers that have caught up all ask for the same page, and share one read of it. */
  private readonly reading = new Map<string, Promise<FeedPage>>();

  constructor(
    private readonly database: Database,
    private readonly poller: FeedPoller,
    private readonly waiters: Waiters,
    private readonly overload: Overload,
  ) {}

  /** The newest id at this replica's last poll. It costs no query. */
  get lastId(): number {
    return this.poller.lastId;
  }

  /** A page without entries means that the reader has caught up. */
  async read(query: FeedQuery): Promise<FeedPage> {
    const deadline = performance.now() + (query.waitMs ?? 0);
    let page = await this.readShared(query);
    while (page.entries.length === 0 && performance.now() < deadline) {
      this.poller.expectWaiter();
      const leftMs = deadline - performance.now();
      if (!(await this.waiters.wait(idOfCursor(page.cursor), leftMs, query.signal))) break;
      page = await this.readShared({ ...query, after: page.cursor });
    }
    return page;
  }

  /** The oldest valid cursor. */
  async start(): Promise<string> {
    return toCursor((await this.snapshot(readRange)).start);
  }

  /**
   * The cursor at the end. It first gives what is already committed a second to be numbered, so
   * that a reader who starts "from now" does not get the change that it made a moment ago.
   */
  async end(): Promise<string> {
    const giveUpAt = performance.now() + CATCH_UP.limitMs;
    let unnumbered = await this.snapshot(newestOutboxId);
    while (unnumbered !== null && performance.now() < giveUpAt) {
      const atMost = unnumbered;
      this.poller.expectEvents();
      await sleep(CATCH_UP.everyMs);
      unnumbered = await this.snapshot((db) => newestOutboxId(db, atMost));
    }
    return this.numberedEnd();
  }

  /** The cursor after the last event that has a number. */
  async numberedEnd(): Promise<string> {
    return toCursor((await this.snapshot(readRange)).end);
  }

  /** The cursor that the newest `count` events follow. */
  async beforeLast(count: number): Promise<string> {
    return toCursor(await this.snapshot((db) => positionBeforeLast(db, count)));
  }

  lag(cursor: string, types?: EventType[]): Promise<Lag> {
    return this.snapshot(async (db) => {
      const { start } = await readRange(db, toPosition(cursor));
      const selection = { afterId: start.id, types, limit: MAX_LAG_COUNT };
      const runs = await findRuns(db, selection, this.database.forceIndex);
      const [oldest] = await findEvents(db, runs.slice(0, 1), selection, MAX_PAGE_BYTES);
      return { events: countOf(runs), oldestAt: oldest?.createdAt ?? null };
    });
  }

  private readShared(query: FeedQuery): Promise<FeedPage> {
    const key = JSON.stringify([query.after, query.types, query.limit]);
    let page = this.reading.get(key);
    if (!page) {
      page = this.snapshot((db) => this.readPage(db, query));
      page = page.finally(() => this.reading.delete(key));
      this.reading.set(key, page);
    }
    return page;
  }

  private async readPage(db: EntityManager, { after, types, limit }: FeedQuery): Promise<FeedPage> {
    const { start, end } = await readRange(db, after === undefined ? undefined : toPosition(after));
    if (start.id === end.id) return { entries: [], cursor: toCursor(end) };

    const selection = { afterId: start.id, types, limit };
    const runs = await findRuns(db, selection, this.database.forceIndex);
    const entries = (await findEvents(db, runs, selection, MAX_PAGE_BYTES)).map(toEntry);
    const reachesEnd = entries.length < limit && entries.length === countOf(runs);
    return { entries, cursor: reachesEnd ? toCursor(end) : entries.at(-1)!.cursor };
  }

  /** In one snapshot, pruning cannot delete events between a cursor's check and their read. */
  private async snapshot<T>(work: Work<T>): Promise<T> {
    const queuedAt = performance.now();
    if (this.withReadSlot.pendingCount >= MAX_QUEUED_READS) throw this.shed();
    return this.withReadSlot(() => {
      if (performance.now() - queuedAt > MAX_QUEUED_MS) throw this.shed();
      return this.database.snapshot(work);
    });
  }

  private shed(): Problem {
    this.overload.record('event_reads_queued');
    return Problem.overloaded('Too many reads of the feed are waiting. Try again shortly.');
  }
}

function toEntry(event: StoredEvent): FeedEntry {
  const { id, type, actor, data } = event;
  const createdAt = new Date(event.createdAt).toISOString();
  return {
    id,
    cursor: toCursor(event),
    json: JSON.stringify({ id, type, createdAt, actor, data }),
  };
}
