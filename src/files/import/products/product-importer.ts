import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../../platform/config/settings.js';
import { Database } from '../../../platform/database/database.js';
import { categoryEvents } from '../../../catalog/categories/category-events.js';
import { insertCategories } from '../../../catalog/categories/category-store.js';
import { isUnchanged } from '../../../catalog/products/product-data.js';
import { savedEvents } from '../../../catalog/products/product-events.js';
import { ProductStore, type ProductWrite } from '../../../catalog/products/product-store.js';
import { CategoryImporter } from '../categories/category-importer.js';
import { PathEntries, pathOf, type Entry } from '../categories/entries.js';
import { compareTree } from '../categories/tree-changes.js';
import { quoteAll, type Findings } from '../findings.js';
import { pace } from '../pace.js';
import type { OnProgress, Plan, Planner } from '../plan.js';
import { batchesOf, type FileProduct } from './file-product.js';
import { mergeProduct } from './merge.js';
import { readProducts } from './read-products.js';
import { claimSkus, settleSkus, type Claims, type Match } from './skus.js';
import { matchSlugs, type Lookups } from './slugs.js';

interface ProductFile {
  products: FileProduct[];
  categories: Entry[];
  claims: Claims;
}

@Injectable()
export class ProductImporter {
  private readonly lookups: Lookups = {
    findOwners: (skus) => this.database.read((db) => this.store.skuOwners(db, skus)),
    findProducts: (slugs) => this.database.read((db) => this.store.findBySlugs(db, slugs)),
  };

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly store: ProductStore,
    private readonly categories: CategoryImporter,
  ) {}

  async read(text: Buffer, fileFindings: Findings): Promise<Planner> {
    const paths = new PathEntries(fileFindings);
    const context = { findings: fileFindings, paths, currency: this.settings.CURRENCY };
    const products = await readProducts(text, context);
    const file = { products, categories: paths.entries, claims: await claimSkus(products) };
    return (findings, onProgress) => this.plan(file, findings, onProgress);
  }

  private async plan(file: ProductFile, findings: Findings, onProgress: OnProgress): Promise<Plan> {
    const tree = await compareTree(file.categories, await this.categories.storedTree(), findings);
    const added = [...tree.created.keys()];
    if (added[0]) findings.warn(added[0].line, `New categories: ${quoteAll(added.map(pathOf))}.`);

    const quantities = new Map<string, number>();
    const shared = {
      findings,
      quantities,
      categoryIds: tree.ids,
      currency: this.settings.CURRENCY,
    };
    const slugs = await matchSlugs(file.products, file.claims, this.lookups, findings);
    const counts = { created: 0, updated: 0, unchanged: 0 };
    const batches: ProductWrite[][] = [];
    let done = 0;
    for (const products of batchesOf(file.products)) {
      const matches = await this.match(products, slugs);
      const skus = await settleSkus(matches, file.claims, this.lookups.findOwners, findings);
      const writes: ProductWrite[] = [];
      for (const match of matches) {
        const { current } = match;
        const data = mergeProduct(match, { ...shared, skus });
        if (current && isUnchanged(current, data)) {
          counts.unchanged++;
        } else {
          counts[current ? 'updated' : 'created']++;
          writes.push({ data, current });
        }
        await pace();
      }
      if (writes.length > 0) batches.push(writes);
      done += products.length;
      onProgress({ stage: 'comparing', done, total: file.products.length });
    }

    const write: Plan['write'] = async (tx, actor) => {
      await insertCategories(tx, [...tree.created.values()]);
      const events = categoryEvents('created', tree.created.values());
      const options = { initialQuantities: quantities, reference: 'import', actor };
      let written = 0;
      for (const writes of batches) {
        events.push(...savedEvents(writes, await this.store.save(tx, writes, options)));
        written += writes.length;
        onProgress({ stage: 'writing', done: written, total: counts.created + counts.updated });
        await pace();
      }
      return events;
    };
    return { counts, write };
  }

  private async match(products: FileProduct[], slugs: Map<FileProduct, string>): Promise<Match[]> {
    const wanted = products.map((product) => slugs.get(product)!);
    const stored = await this.lookups.findProducts(wanted);
    return wanted.map((slug, at) => ({ product: products[at]!, slug, current: stored.get(slug) }));
  }
}
