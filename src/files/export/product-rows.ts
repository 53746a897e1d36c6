import type { Product, Variant } from '../../catalog/products/product.schemas.js';
import { NO_VARIANT, PRODUCT_COLUMNS } from '../own-columns.js';
import type { ProductColumn, VariantColumn } from '../own-columns.js';
import { exactCell } from '../reading/marks.js';
import type { CategoryCells } from './category-cells.js';
import * as cells from './cells.js';
import type { Cells } from './table.js';

const FIELDS = Object.keys(PRODUCT_COLUMNS) as (ProductColumn | VariantColumn)[];
/** An import also splits where another absolute URL begins. */
const BETWEEN_URLS = /\||[,; ]https?:/i;

interface RowContext {
  categories: CategoryCells;
  /** How many pairs of option columns the file has. */
  optionCount: number;
  /** By SKU, over all locations. */
  onHand: Map<string, number>;
}

/** A row for each variant. Only the first has the product's cells, so a description is there once. */
export function rowsOf(product: Product, { categories, optionCount, onHand }: RowContext): Cells[] {
  const ofProduct = productCells(product, categories);
  const rowOf = (given: Record<string, string>, options: Variant['options']): Cells => {
    const row = FIELDS.map((field) => given[field] ?? '');
    for (const [name, value] of Object.entries(options)) {
      // Direct SQL may have stored a number.
      row.push(cells.text(name), cells.optionValue(String(value)));
    }
    while (row.length < FIELDS.length + 2 * optionCount) row.push('');
    return row;
  };
  if (product.variants.length === 0) return [rowOf({ ...ofProduct, price: NO_VARIANT }, {})];
  return product.variants.map((variant, position) => {
    const shared = position === 0 ? ofProduct : { slug: ofProduct.slug };
    return rowOf(Object.assign(variantCells(variant, onHand), shared), variant.options);
  });
}

function productCells(product: Product, categories: CategoryCells): Record<ProductColumn, string> {
  const urls = product.images.map(({ url }) => url);
  const alts = product.images.map(({ alt }) => alt ?? null);
  const hasOneAlt = new Set(alts).size <= 1 && alts[0] !== '';
  return {
    slug: cells.code(product.slug),
    name: cells.text(product.name),
    description: cells.longText(product.description),
    vendor: cells.text(product.vendor),
    tags: cells.list(product.tags, ', ', /,/),
    published: String(product.published),
    listed: String(product.listed),
    currency: cells.code(product.currency),
    images: cells.list(urls, ' | ', BETWEEN_URLS),
    imageAlt: hasOneAlt ? cells.text(alts[0] ?? null) : exactCell(alts),
    externalId: cells.code(product.externalId),
    attributes: cells.json(product.attributes),
    metadata: cells.json(product.metadata),
    ...categories.forProduct(product.categoryIds),
  };
}

function variantCells(
  variant: Variant,
  onHand: Map<string, number>,
): Record<VariantColumn, string> {
  return {
    sku: cells.code(variant.sku),
    price: variant.price,
    compareAtPrice: variant.compareAtPrice ?? '',
    barcode: cells.barcode(variant.barcode),
    weightGrams: String(variant.weightGrams ?? ''),
    image: cells.text(variant.image),
    quantity: String(onHand.get(variant.sku) ?? ''),
    policy: cells.code(variant.inventoryPolicy),
    variantExternalId: cells.code(variant.externalId),
    variantMetadata: cells.json(variant.metadata),
  };
}
