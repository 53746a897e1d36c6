import { Injectable } from '@nestjs/common';
import { Database } from '../../../platform/database/database.js';
import { deleteIn } from '../../../platform/database/bulk-sql.js';
import { categoryEvents } from '../../../catalog/categories/category-events.js';
import * as store from '../../../catalog/categories/category-store.js';
import type { CategoryRow } from '../../../catalog/categories/category.schemas.js';
import { updatedEvents } from '../../../catalog/products/product-events.js';
import { quote, quoteAll, type Findings } from '../findings.js';
import type { Importer, Plan, Planner, ReadOptions } from '../plan.js';
import { pathOf, type Entry } from './entries.js';
import { readCategories } from './read-categories.js';
import { compareTree, type StoredTree } from './tree-changes.js';

@Injectable()
export class CategoryImporter implements Importer {
  constructor(private readonly database: Database) {}

  async read(
    text: Buffer,
    fileFindings: Findings,
    { replace = false }: ReadOptions,
  ): Promise<Planner> {
    const entries = await readCategories(text, fileFindings);
    return (findings) => this.plan(entries, findings, replace);
  }

  storedTree(): Promise<StoredTree> {
    return this.database.read(async (db) => ({
      rows: await store.findCategories(db),
      firstUnusedId: await store.nextCategoryId(db),
    }));
  }

  private async plan(entries: Entry[], findings: Findings, replace: boolean): Promise<Plan> {
    const stored = await this.storedTree();
    const { created, updated, removed } = await compareTree(entries, stored, findings, replace);
    for (const entry of created.keys()) {
      if (!entry.implied) continue;
      findings.warn(entry.line, `The parent ${quote(pathOf(entry))} has no row, so it is created.`);
    }
    const emptied = await this.holdingProducts(removed, findings);
    return {
      counts: {
        created: created.size,
        updated: updated.size,
        unchanged: entries.length - created.size - updated.size,
        ...(replace && { removed: removed.length }),
      },
      write: async (tx) => {
        await store.insertCategories(tx, [...created.values()]);
        await store.updateCategories(tx, [...updated.values()]);
        await store.deleteCategories(
          tx,
          removed.map(({ id }) => id),
        );
        const unlinked = await store.productsIn(tx, emptied);
        await deleteIn(tx, 'product_category', 'category_id', emptied);
        return [
          ...categoryEvents('created', created.values()),
          ...categoryEvents('updated', updated.values()),
          ...(await updatedEvents(tx, unlinked, 'categoryIds')),
          ...categoryEvents('deleted', removed),
        ];
      },
    };
  }

  private async holdingProducts(removed: CategoryRow[], findings: Findings): Promise<Set<number>> {
    const ids = removed.map(({ id }) => id);
    const holding = new Set(
      await this.database.read((db) => store.categoriesWithProducts(db, ids)),
    );
    const names = removed.filter(({ id }) => holding.has(id)).map(({ name }) => name);
    if (names.length > 0) {
      findings.warn(1, `Products stay, but lose these removed categories: ${quoteAll(names)}.`);
    }
    return holding;
  }
}
