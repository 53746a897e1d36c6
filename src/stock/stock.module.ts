import { Module } from '@nestjs/common';
import { SkuRegistry } from './sku-registry.js';
import { StockClock } from './stock-clock.js';
import { StockCounters } from './stock-counters.js';

@Module({
  providers: [SkuRegistry, StockClock, StockCounters],
  exports: [SkuRegistry, StockCounters],
})
export class StockModule {}
