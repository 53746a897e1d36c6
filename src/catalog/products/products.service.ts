import { Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import { Cacheable, Cached, CacheEvict, CachePut, CacheService, tagOf } from '../../cache/index.js';
import type { IdFilter } from '../../cache/index.js';
import { Database } from '../../platform/database/database.js';
import type { Page } from '../../platform/pagination.js';
import type { Audience } from '../audience.js';
import { findPageOfIds } from './listing/find-page.js';
import type { ListQuery } from './listing/list-query.js';
import { ProductStore } from './product-store.js';
import { ProductWriter } from './product-writer.js';
import type { NewProduct, Product, ProductChanges } from './product.schemas.js';

@Injectable()
export class ProductsService {
  private readonly ids: IdFilter;

  constructor(
    readonly cache: CacheService,
    private readonly database: Database,
    private readonly store: ProductStore,
    private readonly writer: ProductWriter,
  ) {
    this.ids = cache.idFilter('product');
  }

  /** An id that was never there costs no lock, no query and no cache entry. */
  async findOne(id: number): Promise<Cached<Product | null>> {
    return (await this.ids.rulesOut(id)) ? Cached.of(null) : this.findPublished(id);
  }

  /** Null if there is no such category. */
  @Cacheable({
    prefix: 'product-page',
    // Hashed, since a search or a cursor is long, and is anyone's text.
    key: ({ categoryId, q, sku, slug, sort, limit, cursor }: ListQuery) =>
      hash('sha256', JSON.stringify([categoryId, q, sku, slug, sort, limit, cursor]), 'base64url'),
    tags: ({ categoryId }) =>
      categoryId === undefined ? [tagOf('product')] : [tagOf('product'), tagOf('category')],
    staleIfDown: true,
  })
  async page(query: ListQuery): Promise<Cached<Page<Product> | null>> {
    return Cached.of(await this.readPage(query, 'public'));
  }

  adminPage(query: ListQuery): Promise<Page<Product> | null> {
    return this.readPage(query, 'admin');
  }

  async adminFindOne(id: number): Promise<Product | undefined> {
    const [product] = await this.database.snapshot((db) => this.store.findByIds(db, [id]));
    return product;
  }

  @CacheEvict({ tags: (product: Product) => [tagOf('product', product.id)] })
  create(product: NewProduct): Promise<Product> {
    return this.database.transaction((tx) => this.writer.create(tx, product));
  }

  @CachePut({
    tags: (product: Product) => [tagOf('product', product.id)],
    reload: (products: ProductsService, product) => products.findPublished(product.id),
  })
  update(id: number, changes: ProductChanges): Promise<Product> {
    return this.database.transaction((tx) => this.writer.update(tx, id, changes));
  }

  @CacheEvict({ tags: (_: void, id: number) => [tagOf('product', id)] })
  remove(id: number): Promise<void> {
    return this.database.transaction((tx) => this.writer.remove(tx, id));
  }

  @Cacheable({
    prefix: 'product',
    key: (id: number) => id,
    tags: (id) => [tagOf('product', id)],
    staleIfDown: true,
  })
  private async findPublished(id: number): Promise<Cached<Product | null>> {
    const product = await this.adminFindOne(id);
    return Cached.of(product?.published ? product : null);
  }

  private readPage(query: ListQuery, audience: Audience): Promise<Page<Product> | null> {
    return this.database.snapshot(async (db) => {
      const page = await findPageOfIds(db, query, audience);
      return page && { ...page, items: await this.store.findByIds(db, page.items) };
    });
  }
}
