import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { ProductStore } from '../../../catalog/products/product-store.js';
import { chunksOf } from '../../../platform/database/bulk-sql.js';
import { Database } from '../../../platform/database/database.js';
import { findStock, insertLocation, listLocations, StockEditor } from '../../../stock/index.js';
import type { StockedItem } from '../../../stock/index.js';
import { quote, type Findings } from '../findings.js';
import type { Importer, OnProgress, Plan, Planner } from '../plan.js';
import { Comparison } from './comparison.js';
import { FileLocations } from './locations.js';
import { skuOf } from './match-variants.js';
import { readCounts, type FileCount, type StockFile } from './read-counts.js';

@Injectable()
export class StockImporter implements Importer {
  constructor(
    private readonly database: Database,
    private readonly products: ProductStore,
    private readonly stock: StockEditor,
  ) {}

  async read(text: Buffer, fileFindings: Findings): Promise<Planner> {
    const file = await readCounts(text, fileFindings);
    return (findings, onProgress) => this.plan(file, findings, onProgress);
  }

  private async plan(file: StockFile, findings: Findings, onProgress: OnProgress): Promise<Plan> {
    const stored = await this.database.read(listLocations);
    const locations = new FileLocations(stored, file.described, findings);
    const comparison = new Comparison(file.hasTotals, findings);
    let done = 0;
    for await (const counts of chunksOf(file.counts)) {
      const items = await this.database.read((db) => this.itemsOf(db, counts, findings));
      for (const [index, count] of counts.entries()) {
        const [item, location] = [items[index], locations.codeOf(count)];
        if (item && location) comparison.add(count, item, location);
      }
      done += counts.length;
      onProgress({ stage: 'comparing', done, total: file.counts.length });
    }
    comparison.warnOfUncountedUnits();

    const { changed, unchanged } = comparison;
    return {
      counts: { created: 0, updated: changed.length, unchanged },
      write: async (tx, actor) => {
        for (const location of locations.created) await insertLocation(tx, location);
        const cause = { reference: 'import', reason: null, actor };
        const { errors } = await this.stock.countIn(tx, changed, cause);
        for (const { index, detail } of errors) findings.error(changed[index]!.line, detail);
        findings.refuseIfErrors();
        // Stock has appended its own events, and the catalog is as it was.
        return [];
      },
    };
  }

  /** The item that each count is about, unless that is an error. */
  private async itemsOf(
    db: EntityManager,
    counts: FileCount[],
    findings: Findings,
  ): Promise<(StockedItem | undefined)[]> {
    const products = await this.products.findBySlugs(
      db,
      counts.flatMap(({ product }) => product?.slug ?? []),
    );
    const candidates = [...counts, ...[...products.values()].flatMap(({ variants }) => variants)];
    const found = await findStock(
      db,
      candidates.map(({ sku }) => sku),
    );
    const items = new Map(found.filter(({ retired }) => !retired).map((item) => [item.sku, item]));
    return counts.map((count) => {
      const sku = skuOf(count, (each) => items.has(each), products, findings);
      if (sku === undefined) return undefined;
      if (!items.has(sku))
        findings.error(
          count.line,
          `Stock does not know ${quote(sku)}, which was added with SQL. Save its product once.`,
        );
      return items.get(sku);
    });
  }
}
