import { Module } from '@nestjs/common';
import { CachedTables } from '../cache/index.js';
import { CatalogModule } from '../catalog/catalog.module.js';
import { SALE_TAG } from '../catalog/sale-prices/sale-prices.js';
import { EventsModule } from '../events/index.js';
import { StockModule } from '../stock/index.js';
import { SaleAnnouncer } from './sale-announcer.js';
import { SaleEditor } from './sale-editor.js';
import { SaleMonitor } from './sale-monitor.js';
import { SaleReads } from './sale-reads.js';
import { SaleWarmer } from './sale-warmer.js';
import { SalesController } from './sales.controller.js';

@Module({
  imports: [CatalogModule, EventsModule, StockModule],
  controllers: [SalesController],
  providers: [SaleAnnouncer, SaleEditor, SaleMonitor, SaleReads, SaleWarmer],
  exports: [SaleAnnouncer, SaleEditor, SaleMonitor],
})
export class SalesModule {
  constructor(tables: CachedTables) {
    tables.add(
      { table: 'stock_sale', taggedAs: SALE_TAG },
      { table: 'stock_sale_item', taggedAs: SALE_TAG, idColumn: 'sale_id' },
    );
  }
}
