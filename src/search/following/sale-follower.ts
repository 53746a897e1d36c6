import { Injectable } from '@nestjs/common';
import { isDeepStrictEqual } from 'node:util';
import { NO_SALES, type SalePeriod } from '../../catalog/sale-prices/sale-period.js';
import { SalePrices } from '../../catalog/sale-prices/sale-prices.js';
import { Database } from '../../platform/database/database.js';
import { IndexWriter } from './index-writer.js';
import { readUsedUp, type SaleSku } from './read-stock.js';

/**
 * Gives the index the prices of the running sales, and the SKUs that an exclusive sale keeps from
 * being bought. Each search applies the period that it is in, so a boundary needs no job.
 */
@Injectable()
export class SaleFollower {
  private period: SalePeriod = NO_SALES;
  private usedUp: SaleSku[] = [];

  constructor(
    private readonly writer: IndexWriter,
    private readonly prices: SalePrices,
    private readonly database: Database,
  ) {}

  /** Whether the sales are known, without a wait, to reflect every write answered before now. */
  isCurrent(): boolean {
    return this.prices.peek() !== undefined;
  }

  async catchUp(): Promise<void> {
    await this.prices.current();
  }

  /** Call it just before the index is searched. It works without the database too. */
  applyPeriod(): void {
    const period = this.prices.peek() ?? this.prices.lastKnown() ?? NO_SALES;
    if (period === this.period) return;
    this.period = period;
    this.apply();
  }

  /** Quotas move with stock, and are read as often. */
  async readQuotas(): Promise<void> {
    const { sales } = await this.prices.current();
    const limited = [...sales.values()].filter(({ items }) =>
      items.some(({ quota }) => quota !== null),
    );
    const ids = limited.map(({ id }) => id);
    const usedUp = ids.length > 0 ? await this.database.read((db) => readUsedUp(db, ids)) : [];
    if (isDeepStrictEqual(usedUp, this.usedUp)) return;
    this.usedUp = usedUp;
    this.apply();
  }

  /** Once a quota is used up, a buyer pays the regular price; or, if the sale is exclusive, waits. */
  private apply(): void {
    const { period } = this;
    const prices = new Map(Array.from(period.prices, ([sku, { priceE4 }]) => [sku, priceE4]));
    const withheld = new Set(period.withheld);
    for (const { sku, saleId } of this.usedUp) {
      if (period.prices.get(sku)?.id !== saleId) continue;
      if (period.sales.get(saleId)!.exclusive) withheld.add(sku);
      else prices.delete(sku);
    }
    this.writer.index.setSalePrices(prices);
    this.writer.index.setWithheld(withheld);
  }
}
