import { tagOf } from '../../cache/index.js';
import { MAX_NAME_LENGTH } from '../../platform/schemas.js';
import type { SqlRow } from '../../platform/database/bulk-sql.js';
import { fold, truncate } from './fold.js';
import { toStoredPrice } from './money.js';
import type { ProductData } from './product.schemas.js';

/** Moves when stored keys are repaired, which changes no product but may change a list in SQL. */
export const KEYS_TAG = tagOf('product', 'keys');

/** What a product's sort and search keys are made from. The prices are as stored. */
export interface KeySources extends Pick<ProductData, 'name' | 'vendor' | 'tags'> {
  skus: string[];
  prices: number[];
}

function keySourcesOf({ name, vendor, tags, variants }: ProductData): KeySources {
  const prices = variants.map(({ price }) => toStoredPrice(price));
  return { name, vendor, tags, prices, skus: variants.map(({ sku }) => sku) };
}

export const nameKey = (name: string): string => truncate(fold(name), MAX_NAME_LENGTH);

/** Where a product stands in the sorted lists. Each of its category links has a copy. */
function sortKeys({ name, prices }: KeySources): SqlRow {
  return {
    price_key: prices.length > 0 ? Math.min(...prices) : 0,
    name_key: nameKey(name),
  };
}

export function productKeys(sources: KeySources): SqlRow {
  const { name, vendor, tags, skus } = sources;
  return {
    ...sortKeys(sources),
    // Tells a search whether `name_key` still stands for the name, or SQL has changed it since.
    keyed_name: name,
    keywords: fold([vendor ?? '', ...tags, ...skus].join(' ')),
  };
}

export function productRow(data: ProductData, updatedAt: number): SqlRow {
  const { name, slug, vendor, currency } = data;
  return {
    name,
    slug,
    vendor,
    currency,
    published: Number(data.published),
    listed: Number(data.listed),
    updated_at: updatedAt,
    ...productKeys(keySourcesOf(data)),
  };
}

export type Part =
  | 'product_content'
  | 'product_variant'
  | 'product_category'
  | 'product_extra'
  | 'product_variant_extra';

const jsonUnlessEmpty = (value: object): string | null =>
  Object.keys(value).length > 0 ? JSON.stringify(value) : null;

/** Extras that are all unset need no row, so a shop that uses none pays nothing for them. */
function extraRows(key: SqlRow, extras: SqlRow): SqlRow[] {
  return Object.values(extras).some((value) => value !== null) ? [Object.assign(key, extras)] : [];
}

/** The tables that belong to `product`, each with the rows that it holds for one product. */
export const PARTS: Record<Part, (id: number, data: ProductData) => SqlRow[]> = {
  product_content: (id, { tags, images, description }) => [
    { product_id: id, tags: JSON.stringify(tags), images: JSON.stringify(images), description },
  ],
  product_variant: (id, { variants }) =>
    variants.map(
      ({ sku, price, compareAtPrice, barcode, image, options, inventoryPolicy }, position) => ({
        product_id: id,
        position,
        sku,
        price_e4: toStoredPrice(price),
        compare_at_price_e4: compareAtPrice === null ? null : toStoredPrice(compareAtPrice),
        barcode,
        image,
        options: JSON.stringify(options),
        inventory_policy: inventoryPolicy,
      }),
    ),
  product_category: (id, data) => {
    const keys = sortKeys(keySourcesOf(data));
    return data.categoryIds.map((category_id, position) => ({
      product_id: id,
      category_id,
      position,
      ...keys,
    }));
  },
  product_extra: (id, { externalId, metadata, attributes }) =>
    extraRows(
      { product_id: id },
      {
        external_id: externalId,
        metadata: jsonUnlessEmpty(metadata),
        attributes: jsonUnlessEmpty(attributes),
      },
    ),
  product_variant_extra: (id, { variants }) =>
    variants.flatMap(({ sku, externalId, metadata, weightGrams }) =>
      extraRows(
        { product_id: id, sku },
        { external_id: externalId, metadata: jsonUnlessEmpty(metadata), weight_grams: weightGrams },
      ),
    ),
};
