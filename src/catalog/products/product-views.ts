import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { EntityManager } from 'typeorm';
import { Database } from '../../platform/database/database.js';
import { Overload } from '../../platform/overload.js';
import type { Page } from '../../platform/pagination.js';
import { Problem } from '../../platform/problem.js';
import type { PageOfIds } from './listing/find-page.js';
import { fitOnPage } from './product-sizes.js';
import { ProductStore } from './product-store.js';
import type { Product } from './product.schemas.js';

const MAX_WAITING_OVERSIZE = 4;

type Choose = (db: EntityManager) => Promise<PageOfIds | null>;

/**
 * Reads products for an answer, within a bound on memory. A page ends when it is full in bytes. But
 * imports can build a single product of 100 MB, which must be sent whole, so those take turns.
 */
@Injectable()
export class ProductViews {
  private readonly oversizeTurn = pLimit(1);

  constructor(
    private readonly database: Database,
    private readonly store: ProductStore,
    private readonly overload: Overload,
  ) {}

  /** Published or not. */
  async findOne(id: number): Promise<Product | undefined> {
    const page = await this.page(async (db) => {
      const { isOversize } = await fitOnPage(db, [id]);
      return { items: [id], nextCursor: null, isOversize };
    });
    return page?.items[0];
  }

  /** The products whose ids `choose` gives, in the same snapshot. Null if it gives null. */
  async page(choose: Choose): Promise<Page<Product> | null> {
    const page = await this.database.snapshot(async (db) => {
      const ids = await choose(db);
      return ids?.isOversize ? 'oversize' : this.fetch(db, ids);
    });
    if (page !== 'oversize') return page;

    if (this.oversizeTurn.pendingCount >= MAX_WAITING_OVERSIZE) {
      this.overload.record('oversize_products');
      throw Problem.overloaded('Too many very large products are being read at once.');
    }
    // It waits without a connection, and then starts again, since the catalog may have changed.
    return this.oversizeTurn(() =>
      this.database.snapshot(async (db) => this.fetch(db, await choose(db))),
    );
  }

  private async fetch(db: EntityManager, ids: PageOfIds | null): Promise<Page<Product> | null> {
    return ids && { items: await this.store.findByIds(db, ids.items), nextCursor: ids.nextCursor };
  }
}
