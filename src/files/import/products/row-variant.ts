import type { InventoryPolicy } from '../../../stock/index.js';
import { variantFields } from '../../../catalog/products/product.schemas.js';
import type { Row } from '../../reading/row.js';
import * as cells from './cells.js';
import type { FileVariant } from './file-product.js';
import type { VariantRowField as Field } from './layouts.js';
import { priceIn } from './prices.js';

export type VariantRow = Row<Field>;

/** True and false answer Shopify's heading, "Continue selling when out of stock". */
const POLICIES: Record<string, InventoryPolicy> = {
  deny: 'deny',
  continue: 'continue',
  untracked: 'untracked',
  true: 'continue',
  false: 'deny',
};

/** `options` pairs each option's name, which any row may give, with the column of its values. */
export function variantOf(
  row: VariantRow,
  options: [string, Field][],
  currency: string,
): FileVariant {
  if (!row.code('price')) row.error('price', 'is blank');
  const pairs = options
    .map(([name, field]): [string, string] => [name, row.code(field)])
    // Shopify's stand-in for no options.
    .filter(([, value]) => value !== 'Default Title');
  const untracked = row.has('tracker') && !row.raw('tracker');
  const policy = row.choice('policy', POLICIES) ?? (row.has('tracker') ? 'deny' : undefined);
  return {
    line: row.line,
    sku: cells.skuIn(row),
    price: priceIn(row, 'price', currency) ?? '0',
    compareAtPrice: row.has('compareAtPrice')
      ? (priceIn(row, 'compareAtPrice', currency) ?? null)
      : undefined,
    barcode: cells.barcodeIn(row),
    image: cells.optional(row, 'image', variantFields.image),
    options: options.length > 0 ? cells.optionsIn(row, 'optionValue1', pairs) : undefined,
    inventoryPolicy: untracked ? 'untracked' : policy,
    quantity: cells.quantityIn(row),
  };
}
