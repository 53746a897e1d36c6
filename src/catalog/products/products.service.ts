import { Injectable } from '@nestjs/common';
import { CacheableResponse, Cached, CacheService, tagOf } from '../../cache/index.js';
import type { IdFilter } from '../../cache/index.js';
import { tableIds } from '../../caching/index.js';
import { Database } from '../../platform/database/database.js';
import type { Page } from '../../platform/pagination.js';
import { CatalogEditor } from '../catalog-editor.js';
import { SalePrices } from '../sale-prices/sale-prices.js';
import { withSales } from '../sale-prices/with-sales.js';
import { findPageOfIds } from './listing/find-page.js';
import type { ListQuery } from './listing/list-query.js';
import { ProductLists } from './listing/product-lists.js';
import { toPublic } from './product-data.js';
import { ProductViews } from './product-views.js';
import { ProductWriter } from './product-writer.js';
import type { AdminProduct, NewProduct, ProductChanges, PublicProduct } from './product.schemas.js';

@Injectable()
export class ProductsService {
  private readonly ids: IdFilter;

  constructor(
    readonly cache: CacheService,
    database: Database,
    private readonly editor: CatalogEditor,
    private readonly lists: ProductLists,
    private readonly views: ProductViews,
    private readonly writer: ProductWriter,
    private readonly prices: SalePrices,
  ) {
    this.ids = cache.idFilter('product', tableIds(database, 'product'));
  }

  /** An id that was never there costs no lock, no query and no cache entry. */
  async findOne(id: number): Promise<Cached<PublicProduct | null>> {
    if (await this.ids.rulesOut(id)) return Cached.of(null);
    return this.prices.apply(await this.findPublished(id));
  }

  /** Null if there is no such category. */
  async page(query: ListQuery): Promise<Cached<Page<PublicProduct> | null>> {
    return this.prices.apply(await this.lists.page(query));
  }

  async adminPage(query: ListQuery): Promise<Page<AdminProduct> | null> {
    const period = await this.prices.current();
    const page = await this.views.page((db) => findPageOfIds(db, query, 'admin'));
    return page && { ...page, items: page.items.map((item) => withSales(item, period)) };
  }

  async adminFindOne(id: number): Promise<AdminProduct | undefined> {
    const period = await this.prices.current();
    const product = await this.views.findOne(id);
    return product && withSales(product, period);
  }

  async create(input: NewProduct, actor: string | null): Promise<AdminProduct> {
    const period = await this.prices.current();
    const product = await this.editor.edit(actor, (tx) => this.writer.create(tx, input, actor));
    return withSales(product, period);
  }

  async update(
    id: number,
    changes: ProductChanges,
    actor: string | null,
    ifMatch?: string,
  ): Promise<AdminProduct> {
    const period = await this.prices.current();
    const product = await this.editor.edit(actor, (tx) =>
      this.writer.update(tx, id, changes, actor, { ifMatch, period }),
    );
    // Write-through. The change is committed, so a failure here only means that the next read loads.
    await this.findPublished(id).catch((error: unknown) =>
      this.cache.counters.recordFailure({ operation: 'write_through', error }),
    );
    return withSales(product, period);
  }

  async remove(id: number, actor: string | null, ifMatch?: string): Promise<void> {
    const period = await this.prices.current();
    return this.editor.edit(actor, (tx) => this.writer.remove(tx, id, { ifMatch, period }));
  }

  @CacheableResponse({
    prefix: 'product',
    key: (id: number) => id,
    tags: (id) => [tagOf('product', id)],
    staleIfDown: true,
  })
  private async findPublished(id: number): Promise<Cached<PublicProduct | null>> {
    const product = await this.views.findOne(id);
    return Cached.ofLarge(product?.published ? toPublic(product) : null);
  }
}
