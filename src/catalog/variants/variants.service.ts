import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { SkuRegistry } from '../../stock/index.js';
import { CatalogEditor } from '../catalog-editor.js';
import { updatedEvents } from '../products/product-events.js';
import { errorsOf, planVariants, refusalOf } from './variant-plan.js';
import { findVariants, refreshProducts, saveVariants } from './variant-store.js';
import type { VariantEdits, VariantReport } from './variant.schemas.js';

/** An event lists all the SKUs of its product. This is 5,000 products with 40 variants each. */
const MAX_SKUS_IN_EVENTS = 200_000;

/** Bulk edits. They read and write single columns, and never a whole product. */
@Injectable()
export class VariantsService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly editor: CatalogEditor,
    private readonly skus: SkuRegistry,
  ) {}

  update({ items, onError }: VariantEdits, actor: string | null): Promise<VariantReport> {
    const skus = Array.from(items.valid.values(), ({ sku }) => sku);
    return this.editor.edit(actor, async (tx) => {
      const plan = planVariants(items, await findVariants(tx, skus), this.settings.CURRENCY);
      const { changes, unchanged } = plan;
      const errors = errorsOf(plan);
      if (errors.length > 0 && onError === 'fail') throw refusalOf(plan);

      const ids = [...new Set(changes.map(({ stored }) => stored.product_id))].sort(
        (a, b) => a - b,
      );
      const events = await updatedEvents(tx, ids, 'variants', MAX_SKUS_IN_EVENTS);
      await saveVariants(tx, changes);
      await refreshProducts(tx, ids);
      // Only a change of policy locks a stock row. It comes last, since sales of that SKU then wait.
      const policies = changes.flatMap(({ stored: { sku }, columns }) =>
        columns.inventory_policy ? { sku, inventoryPolicy: columns.inventory_policy } : [],
      );
      await this.skus.register(tx, policies, undefined, actor);
      return { result: { updated: changes.length, unchanged, errors }, events };
    });
  }
}
