import { Inject, Injectable, Logger } from '@nestjs/common';
import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { findCategories } from '../../catalog/categories/category-store.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { SearchIndex } from '../index/index.js';
import { fitInMemory, readProducts } from './read-products.js';

export const PRODUCTS_PER_READ = 500;
/** Other requests get a turn after this much indexing. */
const SLICE_MS = 4;

/** Holds this replica's index, and copies the catalog into it from the database. */
@Injectable()
export class IndexWriter {
  index = new SearchIndex();
  /** The shop has more than `SEARCH_MAX_PRODUCTS`. The index stays empty until a restart. */
  isOff: boolean;
  /** Products read for the index, since this replica started. */
  productsRead = 0;

  /**
   * Whatever reads the database and then changes the index does both in one turn. Otherwise:
   *
   * 1. A rebuild reads product 7.
   * 2. Product 7 is renamed, read again and indexed.
   * 3. The rebuild indexes its copy, with the old name.
   */
  readonly inTurn = pLimit(1);

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
  ) {
    this.isOff = settings.SEARCH_MAX_PRODUCTS === 0;
  }

  /** Makes the index agree with the database on these ids. Call it in a turn. */
  async reload(ids: number[]): Promise<void> {
    for (let done = 0; done < ids.length && !this.isOff;) {
      const { batch, products } = await this.database.snapshot(async (db) => {
        const batch = await fitInMemory(db, ids.slice(done, done + PRODUCTS_PER_READ));
        return { batch, products: await readProducts(db, batch, this.settings.CURRENCY) };
      });
      // Removals come first, since a SKU may have moved from one of those products.
      for (const id of batch) if (!products.has(id)) this.index.remove(id);
      await inSlices(products.values(), (product) => this.index.put(product));
      this.productsRead += products.size;
      done += batch.length;
      if (this.index.size > this.settings.SEARCH_MAX_PRODUCTS) this.turnOff();
      // SQLite answers without I/O.
      if (done < ids.length) await nextTurn();
    }
  }

  /** Makes the index agree with the database on the tree. It takes its own turn. */
  async reloadTree(): Promise<void> {
    const categories = await this.database.snapshot(findCategories);
    await this.inTurn(() => inSlices(this.index.treeSteps(categories)));
  }

  private turnOff(): void {
    this.isOff = true;
    this.index = new SearchIndex();
    new Logger('Search').error('Search is off: the shop has more than SEARCH_MAX_PRODUCTS', {
      fix: 'Raise the setting, with the memory of each replica, and restart',
    });
  }
}

async function inSlices<T>(steps: Iterable<T>, each?: (step: T) => void): Promise<void> {
  let pauseAt = performance.now() + SLICE_MS;
  for (const step of steps) {
    each?.(step);
    if (performance.now() < pauseAt) continue;
    await nextTurn();
    pauseAt = performance.now() + SLICE_MS;
  }
}
