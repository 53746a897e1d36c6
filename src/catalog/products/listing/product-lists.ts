import { Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import { Cached, CacheService, tagOf, type CacheRead, type Tag } from '../../../cache/index.js';
import { Database } from '../../../platform/database/database.js';
import { readCursor, type Page } from '../../../platform/pagination.js';
import { toPublic } from '../product-data.js';
import { KEYS_TAG } from '../product-rows.js';
import { ProductStore } from '../product-store.js';
import { ProductViews } from '../product-views.js';
import type { Product, PublicProduct } from '../product.schemas.js';
import { findPageOfIds, toPageOfIds } from './find-page.js';
import type { ListQuery } from './list-query.js';
import { CURSORS, type Place } from './orders.js';

export interface IndexedPage {
  /** One more than the limit, if there are more. Null if the public knows no such category. */
  places: Place[] | null;
  /** Whether a read that begins now is known to get the same places. */
  isCurrent: () => boolean;
}

/** What the lists need of the search index. */
export interface ListIndex {
  /** Undefined while the index may lack a write that was answered before now. */
  find(query: ListQuery, after: Place | undefined): Promise<IndexedPage | undefined>;
}

type PublicPage = Cached<Page<PublicProduct> | null>;

const digestOf = (value: unknown): string => hash('sha256', JSON.stringify(value), 'base64url');

/**
 * The pages of `GET /products`. The index says which products are on a page, so its cache entry
 * depends on those alone, and outlives a write to any other. SQL stands in while the index cannot.
 */
@Injectable()
export class ProductLists {
  private index?: ListIndex;

  constructor(
    private readonly cache: CacheService,
    private readonly database: Database,
    private readonly store: ProductStore,
    private readonly views: ProductViews,
  ) {}

  useIndex(index: ListIndex): void {
    this.index = index;
  }

  /** Null if there is no such category. */
  async page(query: ListQuery): Promise<PublicPage> {
    const after = readCursor(query.cursor, CURSORS[query.sort]);
    const isLookUp = query.sku !== undefined || query.slug !== undefined;
    const found = isLookUp ? undefined : await this.index?.find(query, after);
    return found ? this.fromIndex(query, found) : this.fromSql(query);
  }

  private async fromIndex(query: ListQuery, found: IndexedPage): Promise<PublicPage> {
    const { places, isCurrent } = found;
    if (!places) return Cached.of(null);
    const tags = (): Tag[] => places.slice(0, query.limit).map(({ id }) => tagOf('product', id));
    const read = { ...entryOf(query), tags, basis: digestOf(places) };
    const { payload, source, key, peek } = await this.cache.read(read, async () => {
      const page = await this.views.page((db) => toPageOfIds(db, places, query));
      // A write may have hidden one since the index was asked.
      return toPublicPage(page, ({ published, listed }) => published && listed);
    });
    return new Cached(payload, source, key, () => (isCurrent() ? peek!() : undefined));
  }

  private fromSql(query: ListQuery): Promise<PublicPage> {
    const tags = query.categoryId === undefined ? [KEYS_TAG] : [KEYS_TAG, tagOf('category')];
    return this.cache.read({ ...entryOf(query), tags }, async (load) => {
      const owners = await this.ownersOf(query);
      load.addTags(...(owners?.map((id) => tagOf('product', id)) ?? [tagOf('product')]));
      return toPublicPage(await this.views.page((db) => findPageOfIds(db, query, 'public')));
    });
  }

  /**
   * The products that have the query's slug, or all of its SKUs. No other can match unless one of
   * these changes first. Undefined if a write to any product could change the page.
   */
  private async ownersOf({ slug, sku }: ListQuery): Promise<number[] | undefined> {
    if (slug !== undefined) {
      const owners = await this.database.read((db) => this.store.slugOwners(db, [slug]));
      return owners.size > 0 ? [...owners.values()] : undefined;
    }
    if (sku === undefined) return undefined;
    const owners = await this.database.read((db) => this.store.skuOwners(db, sku));
    const ids = Array.from(owners.values(), ({ id }) => id);
    return sku.every((each) => owners.has(each)) ? ids : undefined;
  }
}

/** The same whichever way the page is found, so that each way has the other's last good copy. */
function entryOf(query: ListQuery): Omit<CacheRead, 'tags'> {
  const { categoryId, q, sku, slug, sort, limit, cursor } = query;
  return {
    // In SQL, searches can be slow, so they have their own share of the load slots.
    prefix: q === undefined ? 'product-page' : 'product-search',
    // Hashed, since a search or a cursor is long, and is anyone's text.
    key: digestOf([categoryId, q, sku, slug, sort, limit, cursor]),
    staleIfDown: true,
  };
}

function toPublicPage(
  page: Page<Product> | null,
  isShown: (product: Product) => boolean = () => true,
): Promise<PublicPage> {
  const items = page?.items.filter(isShown).map((product) => toPublic(product));
  return Cached.ofLarge(page && { ...page, items: items! });
}
