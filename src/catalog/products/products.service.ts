import { Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import {
  CacheableResponse,
  Cached,
  CacheEvict,
  CachePut,
  CacheService,
  tagOf,
} from '../../cache/index.js';
import type { IdFilter } from '../../cache/index.js';
import { tableIds } from '../../caching/index.js';
import { Database } from '../../platform/database/database.js';
import type { Page } from '../../platform/pagination.js';
import { CatalogWrite } from '../catalog-guard.js';
import type { ListQuery } from './listing/list-query.js';
import { ProductViews } from './product-views.js';
import { ProductWriter } from './product-writer.js';
import type { NewProduct, Product, ProductChanges } from './product.schemas.js';

@Injectable()
export class ProductsService {
  private readonly ids: IdFilter;

  constructor(
    readonly cache: CacheService,
    readonly database: Database,
    private readonly views: ProductViews,
    private readonly writer: ProductWriter,
  ) {
    this.ids = cache.idFilter('product', tableIds(database, 'product'));
  }

  /** An id that was never there costs no lock, no query and no cache entry. */
  async findOne(id: number): Promise<Cached<Product | null>> {
    return (await this.ids.rulesOut(id)) ? Cached.of(null) : this.findPublished(id);
  }

  /** Null if there is no such category. */
  page(query: ListQuery): Promise<Cached<Page<Product> | null>> {
    const { categoryId, q, sku, slug, sort, limit, cursor } = query;
    const asked = JSON.stringify([categoryId, q, sku, slug, sort, limit, cursor]);
    const read = {
      // Searches can be slow, so they have their own share of the load slots.
      prefix: q === undefined ? 'product-page' : 'product-search',
      // Hashed, since a search or a cursor is long, and is anyone's text.
      key: hash('sha256', asked, 'base64url'),
      tags: categoryId === undefined ? [tagOf('product')] : [tagOf('product'), tagOf('category')],
      staleIfDown: true,
    };
    return this.cache.read(read, async () =>
      Cached.ofLarge(await this.views.page(query, 'public')),
    );
  }

  adminPage(query: ListQuery): Promise<Page<Product> | null> {
    return this.views.page(query, 'admin');
  }

  adminFindOne(id: number): Promise<Product | undefined> {
    return this.views.findOne(id);
  }

  @CatalogWrite()
  @CacheEvict({ tags: (product: Product) => [tagOf('product', product.id)] })
  create(product: NewProduct): Promise<Product> {
    return this.database.transaction((tx) => this.writer.create(tx, product));
  }

  @CatalogWrite()
  @CachePut({
    tags: (product: Product) => [tagOf('product', product.id)],
    reload: (products: ProductsService, product) => products.findPublished(product.id),
  })
  update(id: number, changes: ProductChanges): Promise<Product> {
    return this.database.transaction((tx) => this.writer.update(tx, id, changes));
  }

  @CatalogWrite()
  @CacheEvict({ tags: (_: void, id: number) => [tagOf('product', id)] })
  remove(id: number): Promise<void> {
    return this.database.transaction((tx) => this.writer.remove(tx, id));
  }

  @CacheableResponse({
    prefix: 'product',
    key: (id: number) => id,
    tags: (id) => [tagOf('product', id)],
    staleIfDown: true,
  })
  private async findPublished(id: number): Promise<Cached<Product | null>> {
    const product = await this.views.findOne(id);
    return Cached.ofLarge(product?.published ? product : null);
  }
}
