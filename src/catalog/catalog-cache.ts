import { Injectable, type OnModuleInit } from '@nestjs/common';
import { CachedTables } from '../cache/index.js';
import { CacheWarmer } from '../caching/index.js';
import { CategoriesService } from './categories/categories.service.js';
import { MAX_DEPTH } from './categories/tree-rules.js';
import { MenuService } from './menu/menu.service.js';
import { listQuery } from './products/listing/list-query.js';
import { PARTS } from './products/product-rows.js';
import { ProductsService } from './products/products.service.js';

/** Keeps the start short for a shop whose every category is a root. */
const MAX_WARM_ROOTS = 25;

/** Tells the cache which tables the catalog's entries are made from, and which entries are hot. */
@Injectable()
export class CatalogCache implements OnModuleInit {
  constructor(
    private readonly tables: CachedTables,
    private readonly warmer: CacheWarmer,
    private readonly menus: MenuService,
    private readonly categories: CategoriesService,
    private readonly products: ProductsService,
  ) {}

  onModuleInit(): void {
    this.tables.add({ table: 'category' }, { table: 'product' });
    for (const table of Object.keys(PARTS)) {
      this.tables.add({ table, taggedAs: 'product', idColumn: 'product_id' });
    }
    this.warmer.add('menu', () => this.menus.menu().then(() => 1));
    this.warmer.add('categories', () => this.warmTrees());
    this.warmer.add('products', () => this.warmFirstPages());
  }

  private async warmTrees(): Promise<number> {
    const depths = [1, MAX_DEPTH];
    for (const depth of depths) await this.categories.tree(depth);
    return depths.length;
  }

  /** Where a visit starts: all products, the newest, and each root category. */
  private async warmFirstPages(): Promise<number> {
    const roots = (await this.categories.tree(1)).value.slice(0, MAX_WARM_ROOTS);
    const queries = [{}, { sort: 'newest' }, ...roots.map(({ id }) => ({ categoryId: id }))];
    for (const query of queries) await this.products.page(listQuery.parse(query));
    return queries.length;
  }
}
