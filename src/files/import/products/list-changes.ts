import { isDeepStrictEqual } from 'node:util';
import type { ProductData, Variant } from '../../../catalog/products/product.schemas.js';
import type { Findings } from '../findings.js';
import type { SettledProduct } from './identity/settle-skus.js';

/** Tells a dry run what would change in one product, field by field. */
export function listChanges(
  { product, current, rows }: SettledProduct,
  data: ProductData,
  quantities: Map<string, number>,
  findings: Findings,
): void {
  const item = data.slug;
  const update = <T extends object>(line: number, from: T, to: T, sku?: string): void => {
    for (const field of Object.keys(to) as (keyof T & string)[]) {
      if (field === 'variants' || isDeepStrictEqual(from[field], to[field])) continue;
      findings.change({
        line,
        action: 'update',
        item,
        sku,
        field,
        from: from[field],
        to: to[field],
      });
    }
  };
  if (current) update(product.line, current, data);
  else findings.change({ line: product.line, action: 'create', item, to: summaryOf(data) });

  const variants = new Map(data.variants.map((variant) => [variant.sku, variant]));
  for (const { row, stored, sku } of rows) {
    const variant = variants.get(sku)!;
    const quantity = quantities.get(sku);
    if (stored) {
      update(row.line, { ...stored, quantity: 0 }, { ...variant, quantity: quantity ?? 0 }, sku);
    } else {
      const { price, options, inventoryPolicy } = variant;
      const to = { price, options, inventoryPolicy, quantity };
      findings.change({ line: row.line, action: 'create', item, sku, to });
    }
  }
  if (current) {
    const newSkus = new Map(rows.map(({ stored, sku }) => [stored, sku]));
    const before = current.variants.map((variant) => newSkus.get(variant) ?? variant.sku);
    const after = skusOf(data.variants).filter((sku) => before.includes(sku));
    update(product.line, { variantOrder: before }, { variantOrder: after });
  }
}

const skusOf = (variants: Variant[]): string[] => variants.map(({ sku }) => sku);

function summaryOf({ name, published, listed }: ProductData): object {
  return { name, published, listed };
}
