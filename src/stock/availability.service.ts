import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { SETTINGS, type Settings } from '../platform/config/settings.js';
import { runAll } from '../platform/database/bulk-sql.js';
import { DatabaseHealth } from '../platform/database/database-health.js';
import { Database } from '../platform/database/database.js';
import { SharedReader } from './batching/shared-reader.js';
import { sellable } from './locations/allocator.js';
import { unitsAllowed } from './sales/sale.js';
import { findItems } from './store/items.js';
import { selectOffers, toOffers } from './store/offers.js';

/** Half of the second that callers are promised. The rest is for the answer's way to them. */
const MAX_AGE_MS = 500;
const MAX_REMEMBERED = 20_000;

/** Whether SKUs can be bought, for storefronts. It gives away only quantities that are low. */
@Injectable()
export class AvailabilityService {
  /** How many units of a SKU can be bought. */
  private readonly recent = new LRUCache<string, number>({
    max: MAX_REMEMBERED,
    ttl: MAX_AGE_MS,
    // By default it keeps its idea of the time until a timer fires, however long the process stalls.
    ttlResolution: 0,
  });
  private readonly reader = new SharedReader((skus: string[]) => this.load(skus));

  constructor(
    private readonly database: Database,
    private readonly health: DatabaseHealth,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  of(skus: string[]): Promise<Record<string, boolean>> {
    return this.answer(skus, (units) => units > 0);
  }

  inDetail(skus: string[]): Promise<Record<string, { inStock: boolean; left: number | null }>> {
    const threshold = this.settings.LOW_STOCK_THRESHOLD;
    return this.answer(skus, (units) => ({
      inStock: units > 0,
      left: units > threshold ? null : units,
    }));
  }

  private async answer<T>(skus: string[], view: (units: number) => T): Promise<Record<string, T>> {
    this.health.assertAvailable();
    const known = skus.map((sku) => this.recent.get(sku));
    // After one miss all are read again, because what is remembered could grow old meanwhile.
    const loaded = known.includes(undefined) ? await this.reader.read(skus) : undefined;
    return Object.fromEntries(skus.map((sku, at) => [sku, view(loaded?.get(sku) ?? known[at]!)]));
  }

  private async load(skus: string[]): Promise<Map<string, number>> {
    // The age counts from the question, not from the reply.
    const start = performance.now();
    const answers = new Map(skus.map((sku) => [sku, 0]));
    const [items, offers] = await this.database.read(
      async (db) =>
        [
          await findItems(db, skus),
          toOffers(await runAll(db, selectOffers(skus, [], this.database.nowMs))),
        ] as const,
    );
    for (const item of items) {
      const units = Math.min(sellable(item), unitsAllowed(offers.get(item.sku) ?? []));
      if (!item.retired && units > 0) answers.set(item.sku, units);
    }
    for (const [sku, units] of answers) this.recent.set(sku, units, { start });
    return answers;
  }
}
