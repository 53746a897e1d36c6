import { Module } from '@nestjs/common';
import { StockModule } from '../stock/index.js';
import { CatalogCache } from './catalog-cache.js';
import { CategoriesController } from './categories/categories.controller.js';
import { CategoriesService } from './categories/categories.service.js';
import { CategoryTrees } from './categories/category-trees.js';
import { MenuController } from './menu/menu.controller.js';
import { MenuService } from './menu/menu.service.js';
import { ProductStore } from './products/product-store.js';
import { ProductViews } from './products/product-views.js';
import { ProductWriter } from './products/product-writer.js';
import { ProductsController } from './products/products.controller.js';
import { ProductsService } from './products/products.service.js';

@Module({
  imports: [StockModule],
  controllers: [MenuController, CategoriesController, ProductsController],
  providers: [
    CatalogCache,
    MenuService,
    CategoriesService,
    CategoryTrees,
    ProductsService,
    ProductStore,
    ProductViews,
    ProductWriter,
  ],
  exports: [ProductStore],
})
export class CatalogModule {}
