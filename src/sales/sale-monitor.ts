import { Injectable } from '@nestjs/common';
import { SalePrices } from '../catalog/sale-prices/sale-prices.js';
import { SaleWarmer } from './sale-warmer.js';

interface SaleReport {
  byStatus: { running: number; scheduled: number };
  warmFailures: number;
}

/** For status and metrics. It reads this replica's memory only. */
@Injectable()
export class SaleMonitor {
  constructor(
    private readonly prices: SalePrices,
    private readonly warmer: SaleWarmer,
  ) {}

  get report(): SaleReport {
    const byStatus = { running: 0, scheduled: 0 };
    const period = this.prices.lastKnown();
    for (const { startsAt } of period?.sales.values() ?? []) {
      byStatus[startsAt < period!.until ? 'running' : 'scheduled']++;
    }
    return { byStatus, warmFailures: this.warmer.failures };
  }
}
