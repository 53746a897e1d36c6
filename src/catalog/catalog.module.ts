import { Module } from '@nestjs/common';
import { EventsModule } from '../events/index.js';
import { StockModule } from '../stock/index.js';
import { CatalogCache } from './catalog-cache.js';
import { CatalogEditor } from './catalog-editor.js';
import { CategoriesController } from './categories/categories.controller.js';
import { CategoriesService } from './categories/categories.service.js';
import { CategoryTrees } from './categories/category-trees.js';
import { DirectSql } from './direct-sql/direct-sql.js';
import { MenuController } from './menu/menu.controller.js';
import { MenuService } from './menu/menu.service.js';
import { ProductLists } from './products/listing/product-lists.js';
import { ProductStore } from './products/product-store.js';
import { ProductViews } from './products/product-views.js';
import { ProductWriter } from './products/product-writer.js';
import { ProductsController } from './products/products.controller.js';
import { ProductsService } from './products/products.service.js';
import { SalePrices } from './sale-prices/sale-prices.js';
import { VariantsController } from './variants/variants.controller.js';
import { VariantsService } from './variants/variants.service.js';

@Module({
  imports: [EventsModule, StockModule],
  controllers: [MenuController, CategoriesController, ProductsController, VariantsController],
  providers: [
    CatalogCache,
    CatalogEditor,
    MenuService,
    CategoriesService,
    CategoryTrees,
    DirectSql,
    ProductLists,
    ProductsService,
    ProductStore,
    ProductViews,
    ProductWriter,
    SalePrices,
    VariantsService,
  ],
  exports: [CatalogEditor, ProductLists, ProductsService, ProductStore, SalePrices],
})
export class CatalogModule {}
