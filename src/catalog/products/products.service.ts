import { Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import { CacheableResponse, Cached, CacheService, tagOf } from '../../cache/index.js';
import type { IdFilter } from '../../cache/index.js';
import { tableIds } from '../../caching/index.js';
import { Database } from '../../platform/database/database.js';
import type { Page } from '../../platform/pagination.js';
import { CatalogEditor } from '../catalog-editor.js';
import type { ListQuery } from './listing/list-query.js';
import { toPublic } from './product-data.js';
import { ProductViews } from './product-views.js';
import { ProductWriter } from './product-writer.js';
import type { NewProduct, Product, ProductChanges, PublicProduct } from './product.schemas.js';

@Injectable()
export class ProductsService {
  private readonly ids: IdFilter;

  constructor(
    readonly cache: CacheService,
    database: Database,
    private readonly editor: CatalogEditor,
    private readonly views: ProductViews,
    private readonly writer: ProductWriter,
  ) {
    this.ids = cache.idFilter('product', tableIds(database, 'product'));
  }

  /** An id that was never there costs no lock, no query and no cache entry. */
  async findOne(id: number): Promise<Cached<PublicProduct | null>> {
    return (await this.ids.rulesOut(id)) ? Cached.of(null) : this.findPublished(id);
  }

  /** Null if there is no such category. */
  page(query: ListQuery): Promise<Cached<Page<PublicProduct> | null>> {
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
    return this.cache.read(read, async () => {
      const page = await this.views.page(query, 'public');
      return Cached.ofLarge(page && { ...page, items: page.items.map(toPublic) });
    });
  }

  adminPage(query: ListQuery): Promise<Page<Product> | null> {
    return this.views.page(query, 'admin');
  }

  adminFindOne(id: number): Promise<Product | undefined> {
    return this.views.findOne(id);
  }

  create(product: NewProduct, actor: string | null): Promise<Product> {
    return this.editor.edit(actor, (tx) => this.writer.create(tx, product, actor));
  }

  async update(
    id: number,
    changes: ProductChanges,
    actor: string | null,
    ifMatch?: string,
  ): Promise<Product> {
    const product = await this.editor.edit(actor, (tx) =>
      this.writer.update(tx, id, changes, actor, ifMatch),
    );
    // Write-through. The change is committed, so a failure here only means that the next read loads.
    await this.findPublished(id).catch((error: unknown) =>
      this.cache.counters.recordFailure({ operation: 'write_through', error }),
    );
    return product;
  }

  remove(id: number, actor: string | null, ifMatch?: string): Promise<void> {
    return this.editor.edit(actor, (tx) => this.writer.remove(tx, id, ifMatch));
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
