import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { ListQuery } from '../catalog/products/listing/list-query.js';
import type { Place } from '../catalog/products/listing/orders.js';
import { ProductLists } from '../catalog/products/listing/product-lists.js';
import type { IndexedPage, ListIndex } from '../catalog/products/listing/product-lists.js';
import { Overload } from '../platform/overload.js';
import { Problem } from '../platform/problem.js';
import { LiveIndex, type Patience } from './following/live-index.js';
import { TimeSlices } from './time-slices.js';

/** Short, since SQL gives the same answer. */
const PATIENCE: Patience = { changesMs: 500, rebuildMs: 500 };
/** About 10 MB. */
const MAX_KEPT_PLACES = 100_000;

interface KeptPage extends IndexedPage {
  /** Whether the index has had no change since that could alter it. */
  isUnchanged: () => boolean;
}

/** Finds the pages of `GET /products` in the index. */
@Injectable()
export class IndexedLists implements ListIndex {
  /** Its own, so that a flood of searches does not hold up the lists. */
  private readonly slices: TimeSlices;
  private readonly pages = new LRUCache<string, KeptPage>({
    maxSize: MAX_KEPT_PLACES,
    sizeCalculation: ({ places }) => 20 + (places?.length ?? 0),
  });

  constructor(
    private readonly live: LiveIndex,
    lists: ProductLists,
    overload: Overload,
  ) {
    this.slices = new TimeSlices(overload);
    lists.useIndex(this);
  }

  async find(query: ListQuery, after: Place | undefined): Promise<IndexedPage | undefined> {
    const { live } = this;
    // A page that is loaded now would show a pending write's products in their old order.
    const isSettled = live.isCurrent && !live.isChanging;
    if (!isSettled && !(await live.catchUp(PATIENCE))) return undefined;
    if (query.q === undefined) return this.list(query, after);
    try {
      return await this.slices.run(() => this.list(query, after));
    } catch (error) {
      // It was shed. The cache may have the page, and otherwise bounds the loads.
      if (error instanceof Problem) return undefined;
      throw error;
    }
  }

  private list(query: ListQuery, after: Place | undefined): IndexedPage | undefined {
    const { live } = this;
    const { q, categoryId, sort, limit } = query;
    if (live.state === 'off') return undefined;
    const key = JSON.stringify([q, categoryId, sort, limit, after]);
    const kept = this.pages.get(key);
    if (kept?.isUnchanged()) return kept;

    const places = live.index.list({ q, categoryId, sort, after, count: limit + 1 });
    if (places === undefined) return undefined;
    const { revision } = live.index;
    const isUnchanged = (): boolean =>
      (categoryId === undefined ? live.index.revision : live.index.revisionOf(categoryId)) <=
      revision;
    const page = { places, isUnchanged, isCurrent: () => live.isCurrent && isUnchanged() };
    this.pages.set(key, page);
    return page;
  }
}
