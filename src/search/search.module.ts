import { Module } from '@nestjs/common';
import { CatalogModule } from '../catalog/catalog.module.js';
import { EventsModule } from '../events/index.js';
import { UpdateFailures } from './following/failures.js';
import { IndexWriter } from './following/index-writer.js';
import { LiveIndex } from './following/live-index.js';
import { ProductFollower } from './following/product-follower.js';
import { SaleFollower } from './following/sale-follower.js';
import { StockFollower } from './following/stock-follower.js';
import { IndexedLists } from './indexed-lists.js';
import { SearchController } from './search.controller.js';
import { SearchService } from './search.service.js';

/** Only a server has it, so a command builds no index. */
@Module({
  imports: [CatalogModule, EventsModule],
  controllers: [SearchController],
  providers: [
    IndexedLists,
    IndexWriter,
    LiveIndex,
    ProductFollower,
    SaleFollower,
    SearchService,
    StockFollower,
    UpdateFailures,
  ],
  exports: [SearchService],
})
export class SearchModule {}
