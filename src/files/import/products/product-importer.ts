import { Inject, Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { SETTINGS, type Settings } from '../../../platform/config/settings.js';
import { SkuRegistry } from '../../../stock/index.js';
import type { CatalogEvent } from '../../../catalog/catalog-editor.js';
import { categoryEvents } from '../../../catalog/categories/category-events.js';
import { insertCategories } from '../../../catalog/categories/category-store.js';
import { savedEvents } from '../../../catalog/products/product-events.js';
import { ProductStore, type ProductWrite } from '../../../catalog/products/product-store.js';
import type { ProductData } from '../../../catalog/products/product.schemas.js';
import { CategoryImporter } from '../categories/category-importer.js';
import type { Findings } from '../findings.js';
import { pace } from '../../pace.js';
import { listsFor, type List } from '../packed-list.js';
import type { Importer, OnProgress, Plan, Planner, ReadOptions } from '../plan.js';
import { batchesOf } from './batches.js';
import { foreseeConflicts } from './foresee-conflicts.js';
import { readProducts } from './formats/read-products.js';
import { ProductMatcher } from './identity/match-products.js';
import { SkuSettler } from './identity/settle-skus.js';
import { CategoryPaths } from './merge/category-paths.js';
import { bearsOnStock, stockSkuOf } from './merge/quantities.js';
import { gatherProducts, type ProductFile } from './product-file.js';
import { ProductPlan, type PlannedWrite } from './product-plan.js';
import { StoredCatalog } from './stored-catalog.js';

/** The ledger's reference for what an import does to stock. */
const REFERENCE = 'import';

/**
 * Reads a file (formats/), finds its products and variants in the catalog (identity/), lays each
 * over the stored one (merge/), and writes what differs.
 */
@Injectable()
export class ProductImporter implements Importer {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly catalog: StoredCatalog,
    private readonly store: ProductStore,
    private readonly skus: SkuRegistry,
    private readonly categories: CategoryImporter,
  ) {}

  async read(text: Buffer, fileFindings: Findings, options: ReadOptions): Promise<Planner> {
    const { roundPrices = false } = options;
    const context = { findings: fileFindings, currency: this.settings.CURRENCY, roundPrices };
    const newList = listsFor(text);
    const file = await gatherProducts(await readProducts(text, context), newList, fileFindings);
    return (findings, onProgress) => this.plan(file, newList(), options, findings, onProgress);
  }

  private async plan(
    file: ProductFile,
    writes: List<PlannedWrite>,
    { roundPrices = false, dryRun = false }: ReadOptions,
    findings: Findings,
    onProgress: OnProgress,
  ): Promise<Plan> {
    const categories = new CategoryPaths(await this.categories.storedTree(), findings);
    const matches = await new ProductMatcher(file, this.catalog, findings).match();
    const settler = new SkuSettler(file, this.catalog, findings);
    const currency = this.settings.CURRENCY;
    const plan = new ProductPlan(writes, { findings, currency, roundPrices, categories }, dryRun);
    let done = 0;
    for (const batch of batchesOf(
      matches.list(findings),
      ({ product }) => product.variants.length,
    )) {
      const products = await settler.settle(batch);
      const counted = products.flatMap(({ rows }) => rows.filter(bearsOnStock));
      const levels = await this.catalog.levels(counted.map(stockSkuOf));
      for (const product of products) {
        plan.add(product, levels);
        await pace();
      }
      if (dryRun) await foreseeConflicts(products, currency, this.catalog, findings);
      done += batch.length;
      onProgress({ stage: 'comparing', done, total: file.products.length });
    }
    categories.warnOfCreated();

    const write: Plan['write'] = async (tx, actor) => {
      await insertCategories(tx, categories.created);
      const events = categoryEvents('created', categories.created);
      let written = 0;
      for (const batch of batchesOf(writes, ({ variantCount }) => variantCount)) {
        events.push(...(await this.save(tx, batch, actor)));
        written += batch.length;
        onProgress({ stage: 'writing', done: written, total: writes.length });
        await pace();
      }
      return events;
    };
    return { counts: plan.counts, write };
  }

  private async save(
    tx: EntityManager,
    batch: PlannedWrite[],
    actor: string | null,
  ): Promise<CatalogEvent[]> {
    const stored = await this.catalog.products(batch.flatMap(({ id }) => id ?? []));
    const writes = batch.map(({ id, fields }): ProductWrite => {
      const current = stored.get(id ?? 0);
      return { current, data: { ...current, ...fields } as ProductData };
    });
    const initialQuantities = new Map(batch.flatMap(({ quantities }) => quantities));
    const ids = await this.store.save(tx, writes, {
      initialQuantities,
      reference: REFERENCE,
      actor,
    });
    const newSkus = batch.flatMap((write) => write.newSkus);
    await this.skus.passOn(tx, newSkus, REFERENCE, actor);
    return savedEvents(writes, ids);
  }
}
