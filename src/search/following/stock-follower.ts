import { Injectable } from '@nestjs/common';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { CursorExpired, EventFeed } from '../../events/index.js';
import { detached } from '../../platform/async.js';
import { Database, type Work } from '../../platform/database/database.js';
import { UpdateFailures } from './failures.js';
import { IndexWriter } from './index-writer.js';
import { isInStock, readStock, readStockAfter, type StockRow } from './read-stock.js';
import { SaleFollower } from './sale-follower.js';

/** Of the second that is promised. The rest is for an event to be numbered. */
const MAX_AGE_MS = 600;
const EVENTS_PER_PAGE = 1000;
/** With more pages of events than this to read, reading all of stock is quicker. */
const MAX_PAGES = 20;
const SKUS_PER_SCAN = 1000;
const SKUS_PER_READ = 5000;

/**
 * Keeps the index's stock flags at most a second old. Events say which SKUs to read again. Each
 * update also scans the next part of the table, for stock that version 0.1.0 or SQL has moved.
 *
 * Searches drive it, so a replica that serves none reads no events.
 */
@Injectable()
export class StockFollower {
  private cursor = '';
  /** When the last update to finish began. */
  private updatedAt = -Infinity;
  private updating?: Promise<void>;
  private scannedTo = '';

  constructor(
    private readonly writer: IndexWriter,
    private readonly database: Database,
    private readonly feed: EventFeed,
    private readonly sales: SaleFollower,
    private readonly failures: UpdateFailures,
  ) {}

  /** Whether the flags may be used. It updates them ahead, so steady searches never wait. */
  isFresh(): boolean {
    const age = performance.now() - this.updatedAt;
    if (age > MAX_AGE_MS) return false;
    if (age > MAX_AGE_MS / 2 && !this.updating) {
      this.update().catch((error: unknown) => this.failures.record(error));
    }
    return true;
  }

  async catchUp(): Promise<void> {
    const oldest = performance.now() - MAX_AGE_MS;
    while (this.updatedAt < oldest) await this.update();
  }

  /** Call it before the first product is read: from then on, events show what changes. */
  async start(): Promise<void> {
    this.cursor = await this.feed.numberedEnd();
  }

  private update(): Promise<void> {
    return (this.updating ??= detached(() =>
      this.readChanges().finally(() => (this.updating = undefined)),
    ));
  }

  private async readChanges(): Promise<void> {
    const startedAt = performance.now();
    if (await this.readEvents()) this.scannedTo = await this.scan(this.scannedTo, SKUS_PER_SCAN);
    else await this.readAll();
    await this.sales.readQuotas();
    this.updatedAt = startedAt;
  }

  /** False if the events are too many, or are gone. */
  private async readEvents(): Promise<boolean> {
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const page = await this.feed
        .read({ after: this.cursor, types: ['stock.changed'], limit: EVENTS_PER_PAGE })
        .catch((error: unknown) => {
          if (!(error instanceof CursorExpired)) throw error;
        });
      if (!page) return false;
      const events = page.entries.map(({ json }) => JSON.parse(json) as { data: { sku: string } });
      const skus = new Set(events.map(({ data }) => data.sku));
      // The row and not the event's level: that may be older than a product that was just read.
      if (skus.size > 0) await this.copy((db) => readStock(db, skus));
      this.cursor = page.cursor;
      if (events.length < EVENTS_PER_PAGE) return true;
    }
    return false;
  }

  private async readAll(): Promise<void> {
    const cursor = await this.feed.numberedEnd();
    for (let after = ''; (after = await this.scan(after, SKUS_PER_READ));) await nextTurn();
    this.cursor = cursor;
  }

  /** Returns where to go on, which after the last SKU is the start. */
  private async scan(after: string, limit: number): Promise<string> {
    const rows = await this.copy((db) => readStockAfter(db, after, limit));
    return rows[limit - 1]?.sku ?? '';
  }

  private copy(read: Work<StockRow[]>): Promise<StockRow[]> {
    return this.writer.inTurn(async () => {
      const rows = await this.database.read(read);
      for (const row of rows) this.writer.index.setInStock(row.sku, isInStock(row));
      return rows;
    });
  }
}
