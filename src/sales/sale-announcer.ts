import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { lockCatalog } from '../catalog/catalog-guard.js';
import { updatedEvents } from '../catalog/products/product-events.js';
import { EventLog, type NewEvent } from '../events/index.js';
import { BackgroundJobs, type BackgroundJob } from '../platform/background-jobs.js';
import { Database } from '../platform/database/database.js';
import { findSales, readTime } from '../stock/index.js';
import { findDue, removePending, setAnnouncedEnd, type DueSale } from './pending-store.js';
import { findProductIds } from './sale-store.js';

const EVERY_MS = 500;

/**
 * Tells the feed that sales have started and ended, and which products changed with that. Only
 * events depend on this job. Each is written with the row that says so, and so exactly once.
 */
@Injectable()
export class SaleAnnouncer {
  readonly job: BackgroundJob;

  constructor(
    jobs: BackgroundJobs,
    private readonly database: Database,
    private readonly events: EventLog,
  ) {
    this.job = jobs.add({
      name: 'sale-events',
      everyMs: EVERY_MS,
      isDue: async () => (await this.due()).length > 0,
      work: (mustStop) => this.announceAll(mustStop),
    });
  }

  private async announce(tx: EntityManager, id: number): Promise<void> {
    // The guard orders each product's events.
    await lockCatalog(tx);
    // The time is read under the sale's lock, so no edit that saw an earlier time can follow.
    const [sale] = await findSales(tx, [id], this.database.forUpdate);
    const now = await readTime(tx, this.database.nowMs);
    const [due] = await findDue(tx, now, id);
    if (!sale || !due) return;

    const events: NewEvent[] = [];
    if (due.announcedEnd === null) events.push({ type: 'flash_sale.started', data: { id } });
    if (sale.endsAt <= now) {
      events.push({ type: 'flash_sale.ended', data: { id } });
      await removePending(tx, id);
    } else {
      await setAnnouncedEnd(tx, id, sale.endsAt);
    }
    const skus = sale.items.map(({ sku }) => sku);
    const products = await updatedEvents(tx, await findProductIds(tx, skus), 'variants');
    await this.events.append(tx, [...events, ...products], null);
  }

  private due(): Promise<DueSale[]> {
    return this.database.read((db) => findDue(db, this.database.nowMs));
  }

  private async announceAll(mustStop: () => boolean): Promise<void> {
    for (const { id } of await this.due()) {
      if (mustStop()) return;
      await this.database.serializeWrites(() =>
        this.database.transaction((tx) => this.announce(tx, id)),
      );
    }
  }
}
