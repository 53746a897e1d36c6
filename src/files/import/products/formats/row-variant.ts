import type { InventoryPolicy } from '../../../../stock/index.js';
import { variantFields } from '../../../../catalog/products/product.schemas.js';
import type { Row } from '../../../reading/row.js';
import type { FileVariant } from '../file-product.js';
import { NO_OPTIONS } from '../variant-lookup.js';
import * as cells from './cells.js';
import type { VariantRowField as Field } from './layouts.js';
import { priceIn, signsIn, type PriceFormat } from './prices.js';
import { weightIn } from './weights.js';

export type VariantRow = Row<Field>;

export interface VariantContext {
  /** The number of each pair of option columns, with the name that the product's rows give it. */
  options: { n: number; name: string }[];
  format: PriceFormat;
  updatesOnly: boolean;
}

/** True and false answer Shopify's heading, "Continue selling when out of stock". */
const POLICIES: Record<string, InventoryPolicy> = {
  deny: 'deny',
  continue: 'continue',
  untracked: 'untracked',
  true: 'continue',
  false: 'deny',
};

/** A variant in our own columns or Shopify's. */
export function variantOf(row: VariantRow, context: VariantContext): FileVariant {
  const variant: FileVariant = {
    line: row.line,
    sku: cells.skuIn(row),
    barcode: cells.barcodeIn(row),
    image: cells.optional(row, 'image', variantFields.image),
    options: optionsOf(row, context),
    hasUnnamedOptions: hasUnnamedOptions(row, context) || undefined,
    hasBlankPrice: (row.has('price') && !row.code('price')) || undefined,
    currencySigns: signsIn(row, context.format),
    externalId: cells.externalIdIn(row, 'variantExternalId'),
    weightGrams: weightIn(row),
    metadata: cells.objectIn(row, 'variantMetadata', variantFields.metadata),
    quantity: cells.quantityIn(row),
    updatesOnly: context.updatesOnly || undefined,
  };
  return Object.assign(variant, pricesOf(row, context.format), policyOf(row));
}

function pricesOf(row: VariantRow, format: PriceFormat): Partial<FileVariant> {
  // A price that cannot be read has its error. As 0, it is spared a second one for being absent.
  const price = row.code('price') ? (priceIn(row, 'price', format) ?? '0') : undefined;
  const salePrice = salePriceOf(row, format);
  if (salePrice !== null || (row.has('salePrice') && !row.has('compareAtPrice'))) {
    if (row.code('compareAtPrice')) row.warn('compareAtPrice', 'is ignored beside a sale price');
    return { regularPrice: price, salePrice };
  }
  if (!row.has('compareAtPrice')) return { price };
  return { price, compareAtPrice: priceIn(row, 'compareAtPrice', format) ?? null };
}

/** A formula over an empty cell gives 0, and many programs write that for none. */
function salePriceOf(row: VariantRow, format: PriceFormat): string | null {
  const price = priceIn(row, 'salePrice', format) ?? null;
  if (price !== '0') return price;
  row.warn('salePrice', 'is taken for no sale. To give it away, make the price 0');
  return null;
}

function hasUnnamedOptions(row: VariantRow, { options, updatesOnly }: VariantContext): boolean {
  return updatesOnly && options.length > 0 && !row.has('optionName1');
}

function optionsOf(row: VariantRow, context: VariantContext): FileVariant['options'] {
  const { options } = context;
  if (options.length === 0) return undefined;
  const pairs: [string, string][] = [];
  for (const { n, name } of options) {
    const value = row.code(`optionValue${n}`);
    if ((!value || value === NO_OPTIONS) && !row.isExact(`optionValue${n}`)) continue;
    // A row may name its own option. In a typed file, another letter case is not another name.
    const ownName = row.text(`optionName${n}`);
    const isSame = ownName.toLowerCase() === name.toLowerCase() && !isOurExport(row);
    if (hasUnnamedOptions(row, context)) pairs.push([`option ${n}`, value]);
    else pairs.push([ownName && !isSame ? ownName : name, value]);
  }
  return cells.optionsIn(row, 'optionValue1', pairs);
}

const isOurExport = (row: VariantRow): boolean => row.has('variantMetadata');

function policyOf(row: VariantRow): Partial<FileVariant> {
  const ours = row.choice('policy', POLICIES);
  if (ours) return { tracked: ours !== 'untracked', backorders: ours === 'continue' };
  const policy = row.choice('backorders', POLICIES);
  if (policy === 'untracked') return { tracked: false };
  const backorders = policy && policy === 'continue';
  if (row.has('tracker')) return { tracked: Boolean(row.raw('tracker')), backorders };
  return { backorders, startsTracked: policy && true };
}
