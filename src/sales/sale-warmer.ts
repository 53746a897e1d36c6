import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { ProductsService } from '../catalog/products/products.service.js';
import type { SalePeriod } from '../catalog/sale-prices/sale-period.js';
import { SalePrices } from '../catalog/sale-prices/sale-prices.js';
import { DatabaseClock } from '../platform/database/database-clock.js';
import { DatabaseUnavailable } from '../platform/database/database-health.js';
import { Database } from '../platform/database/database.js';
import { ThrottledLog } from '../platform/throttled-log.js';
import { findProductIds } from './sale-store.js';

const EVERY_MS = 1000;
const LEAD_MS = 30_000;
/** More would push the shop's other hot entries out of memory. */
const MAX_WARM_SKUS = 1000;

/**
 * Loads a sale's products into this replica's memory shortly before it starts. It also keeps an
 * idle replica's copy of the sales current, for the day that the database is down at a boundary.
 * Every replica runs it for itself, so it is no `BackgroundJob`.
 */
@Injectable()
export class SaleWarmer implements OnApplicationBootstrap, OnModuleDestroy {
  failures = 0;
  private readonly log = new ThrottledLog('Sales');
  /** The sales as each load of the schedule gave them, so that a changed one is warmed again. */
  private readonly warmed = new WeakSet<object>();
  private timer?: NodeJS.Timeout;
  private running?: Promise<void>;
  private isStopped = false;

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly database: Database,
    private readonly clock: DatabaseClock,
    private readonly prices: SalePrices,
    private readonly products: ProductsService,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    // A command-line run has no server.
    if (!this.host.httpAdapter) return;
    await this.run();
    this.timer = setInterval(() => void this.run(), EVERY_MS);
  }

  async onModuleDestroy(): Promise<void> {
    this.isStopped = true;
    clearInterval(this.timer);
    await this.running;
  }

  /** Never rejects. */
  run(): Promise<void> {
    return (this.running ??= this.prices
      .current()
      .then((period) => this.warm(period))
      .catch((err: unknown) => {
        this.failures++;
        // DatabaseHealth has logged this, once for the whole outage.
        if (!(err instanceof DatabaseUnavailable)) this.log.warn('Could not warm a sale', { err });
      })
      .finally(() => (this.running = undefined)));
  }

  private async warm({ sales }: SalePeriod): Promise<void> {
    const now = this.clock.estimate();
    const soon = [...sales.values()].filter(
      (sale) => now < sale.startsAt && sale.startsAt <= now + LEAD_MS && !this.warmed.has(sale),
    );
    if (soon.length === 0) return;
    const skus = soon.flatMap(({ items }) => items.map(({ sku }) => sku)).slice(0, MAX_WARM_SKUS);
    for (const id of await this.database.read((db) => findProductIds(db, skus))) {
      if (this.isStopped) return;
      await this.products.findOne(id);
    }
    for (const sale of soon) this.warmed.add(sale);
  }
}
