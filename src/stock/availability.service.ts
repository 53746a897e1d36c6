import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { runAll } from '../platform/database/bulk-sql.js';
import { DatabaseHealth } from '../platform/database/database-health.js';
import { Database } from '../platform/database/database.js';
import { SharedReader } from './batching/shared-reader.js';
import { canSell } from './item.js';
import { unitsAllowed } from './sales/sale.js';
import { findItems } from './store/items.js';
import { selectOffers, toOffers } from './store/offers.js';

/** Half of the second that callers are promised. The rest is for the answer's way to them. */
const MAX_AGE_MS = 500;
const MAX_REMEMBERED = 20_000;

/** Whether SKUs can be bought, for storefronts. It gives no quantity away. */
@Injectable()
export class AvailabilityService {
  private readonly recent = new LRUCache<string, boolean>({
    max: MAX_REMEMBERED,
    ttl: MAX_AGE_MS,
    // By default it keeps its idea of the time until a timer fires, however long the process stalls.
    ttlResolution: 0,
  });
  private readonly reader = new SharedReader((skus: string[]) => this.load(skus));

  constructor(
    private readonly database: Database,
    private readonly health: DatabaseHealth,
  ) {}

  async of(skus: string[]): Promise<Record<string, boolean>> {
    this.health.assertAvailable();
    const known = skus.map((sku) => this.recent.get(sku));
    // After one miss all are read again, because what is remembered could grow old meanwhile.
    const loaded = known.includes(undefined) ? await this.reader.read(skus) : undefined;
    return Object.fromEntries(skus.map((sku, at) => [sku, loaded?.get(sku) ?? known[at]!]));
  }

  private async load(skus: string[]): Promise<Map<string, boolean>> {
    // The age counts from the question, not from the reply.
    const start = performance.now();
    const answers = new Map(skus.map((sku) => [sku, false]));
    const [items, offers] = await this.database.read(
      async (db) =>
        [
          await findItems(db, skus),
          toOffers(await runAll(db, selectOffers(skus, [], this.database.nowMs))),
        ] as const,
    );
    for (const item of items) {
      const isAllowed = unitsAllowed(offers.get(item.sku) ?? []) > 0;
      answers.set(item.sku, !item.retired && isAllowed && canSell(item, 1));
    }
    for (const [sku, available] of answers) this.recent.set(sku, available, { start });
    return answers;
  }
}
