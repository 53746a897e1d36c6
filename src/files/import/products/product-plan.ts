import { isDeepStrictEqual } from 'node:util';
import { changedFields } from '../../../catalog/products/product-data.js';
import type { ProductData } from '../../../catalog/products/product.schemas.js';
import type { Counts } from '../import.schemas.js';
import type { List } from '../packed-list.js';
import type { SettledProduct } from './identity/settle-skus.js';
import { listChanges } from './list-changes.js';
import { mergeProduct, type MergeContext } from './merge/merge-product.js';
import { changesSku, firstQuantity, stockSkuOf } from './merge/quantities.js';
import type { Levels } from './stored-catalog.js';

export interface PlannedWrite {
  /** None for a new product. */
  id?: number;
  /** The fields that change: all of them for a new product. */
  fields: Partial<ProductData>;
  variantCount: number;
  quantities: [sku: string, quantity: number][];
  newSkus: { from: string; to: string }[];
}

/** What a file would write, gathered product by product. */
export class ProductPlan {
  readonly counts: Counts = { created: 0, updated: 0, unchanged: 0 };

  constructor(
    private readonly writes: List<PlannedWrite>,
    private readonly context: MergeContext,
    private readonly isDryRun: boolean,
  ) {}

  add(settled: SettledProduct, levels: Levels): void {
    const { findings } = this.context;
    const { current, rows } = settled;
    const data = mergeProduct(settled, this.context);
    const variants = new Map(data.variants.map((variant) => [variant.sku, variant]));
    const quantities = new Map<string, number>();
    for (const row of rows) {
      const quantity = firstQuantity(row, variants.get(row.sku)!.inventoryPolicy, levels, findings);
      if (quantity) quantities.set(row.sku, quantity);
    }
    const changed = current && changedFields(current, data);
    // A variant that direct SQL added may get its first units, and nothing else.
    const isUnchanged = changed?.length === 0 && quantities.size === 0;

    if (settled.product.kind === 'variant') {
      // A price list is counted by its rows.
      for (const { stored, sku } of rows) {
        const isSame = isDeepStrictEqual(stored, variants.get(sku)) && !quantities.has(sku);
        this.counts[isSame ? 'unchanged' : 'updated']++;
      }
    } else if (current) {
      this.counts[isUnchanged ? 'unchanged' : 'updated']++;
    } else {
      this.counts.created++;
    }
    if (isUnchanged) return;
    if (this.isDryRun) return listChanges(settled, data, quantities, findings);
    this.writes.push({
      id: current?.id,
      fields: changed ? Object.fromEntries(changed.map((field) => [field, data[field]])) : data,
      variantCount: data.variants.length,
      quantities: [...quantities],
      newSkus: rows.filter(changesSku).map((row) => ({ from: stockSkuOf(row), to: row.sku })),
    });
  }
}
