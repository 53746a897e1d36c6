import { Injectable } from '@nestjs/common';
import type { ListQuery } from '../catalog/products/listing/list-query.js';
import type { Place } from '../catalog/products/listing/orders.js';
import { ProductLists } from '../catalog/products/listing/product-lists.js';
import type { IndexedPage, ListIndex } from '../catalog/products/listing/product-lists.js';
import { LiveIndex, type Patience } from './following/live-index.js';

/** Short, since SQL gives the same answer. */
const PATIENCE: Patience = { changesMs: 500, rebuildMs: 500 };

/** Finds the pages of `GET /products` in the index. */
@Injectable()
export class IndexedLists implements ListIndex {
  constructor(
    private readonly live: LiveIndex,
    lists: ProductLists,
  ) {
    lists.useIndex(this);
  }

  async find(query: ListQuery, after: Place | undefined): Promise<IndexedPage | undefined> {
    const { live } = this;
    if (!live.isCurrent && !(await live.catchUp(PATIENCE))) return undefined;
    const { q, categoryId, sort, limit } = query;
    const places = live.index.list({ q, categoryId, sort, after, count: limit + 1 });
    if (places === undefined) return undefined;
    const { revision } = live.index;
    const lastChange = (): number =>
      categoryId === undefined ? live.index.revision : live.index.revisionOf(categoryId);
    return { places, isCurrent: () => live.isCurrent && lastChange() <= revision };
  }
}
