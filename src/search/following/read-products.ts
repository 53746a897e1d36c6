import type { EntityManager } from 'typeorm';
import { fromJson } from '../../catalog/products/product-reader.js';
import { slugOf } from '../../catalog/products/slug.js';
import type { IndexedProduct } from '../index/types.js';
import { isInStock, STOCK_COLUMNS, type StockRow } from './read-stock.js';

/** What the text of the products that are read together may weigh. */
const MAX_BYTES = 4 * 1024 * 1024;
const VARIANT_OVERHEAD_BYTES = 200;

interface ProductRow extends Pick<IndexedProduct, 'id' | 'name' | 'vendor'> {
  slug: string | null;
  currency: string | null;
  published: number;
  listed: number;
  tags: string | null;
  images: string | null;
  attributes: string | null;
}

interface VariantRow extends StockRow {
  product_id: number;
  price_e4: number;
  compare_at_price_e4: number | null;
  options: string | null;
}

// The ids are integers of our own, so they are written into the statements.

/** The first of these ids, as many as are safe to read at once, and at least one. */
export async function fitInMemory(db: EntityManager, ids: number[]): Promise<number[]> {
  if (ids.length === 1) return ids;
  const bytesOf = (table: string, column: string, overhead = 0): string =>
    `(SELECT COALESCE(SUM(${overhead} + ${column}), 0) FROM ${table} WHERE product_id IN (${ids.join()}))`;
  const length = (column: string): string => `COALESCE(OCTET_LENGTH(${column}), 0)`;
  const [{ bytes }] = await db.query<[{ bytes: number }]>(
    `SELECT ${bytesOf('product_content', `${length('tags')} + ${length('images')}`)}
      + ${bytesOf('product_extra', length('attributes'))}
      + ${bytesOf('product_variant', length('options'), VARIANT_OVERHEAD_BYTES)} AS bytes`,
  );
  if (bytes <= MAX_BYTES) return ids;
  const count = Math.floor(ids.length * Math.min(MAX_BYTES / bytes, 0.5));
  return fitInMemory(db, ids.slice(0, Math.max(count, 1)));
}

/** What the index holds of those that exist. It takes three statements: call it in a snapshot. */
export async function readProducts(
  db: EntityManager,
  ids: number[],
  defaultCurrency: string,
): Promise<Map<number, IndexedProduct>> {
  const among = `IN (${ids.join()})`;
  const rows = await db.query<ProductRow[]>(
    `SELECT id, slug, name, vendor, currency, published, listed, tags, images, attributes
     FROM product LEFT JOIN product_content c ON c.product_id = id
     LEFT JOIN product_extra x ON x.product_id = id WHERE id ${among}`,
  );
  const products = new Map(rows.map((row) => [row.id, toProduct(row, defaultCurrency)]));
  if (products.size === 0) return products;

  const variants = await db.query<VariantRow[]>(
    `SELECT product_id, v.sku, price_e4, compare_at_price_e4, options, ${STOCK_COLUMNS}
     FROM product_variant v LEFT JOIN stock_item s ON s.sku = v.sku
     WHERE product_id ${among} ORDER BY product_id, position`,
  );
  for (const row of variants) {
    products.get(row.product_id)?.variants.push({
      sku: textOf(row.sku) ?? '',
      price: row.price_e4,
      compareAtPrice: row.compare_at_price_e4,
      options: toOptions(row.options),
      inStock: isInStock(row),
    });
  }
  const links = await db.query<{ product_id: number; category_id: number }[]>(
    `SELECT product_id, category_id FROM product_category WHERE product_id ${among}`,
  );
  for (const link of links) products.get(link.product_id)?.categoryIds.push(link.category_id);
  return products;
}

// Direct SQL may have stored any JSON, and in SQLite a BLOB in any column. Only text is indexed.

const isText = (value: unknown): value is string => typeof value === 'string';
const textOf = (value: unknown): string | null => (isText(value) ? value : null);
const textsIn = (list: unknown): string[] => (Array.isArray(list) ? list.filter(isText) : []);

function toProduct(row: ProductRow, defaultCurrency: string): IndexedProduct {
  const [image] = fromJson<({ url?: unknown } | null)[]>(row.images, []);
  const attributes = Object.entries(fromJson(row.attributes, {}));
  return {
    id: row.id,
    slug: slugOf(row.id, textOf(row.slug)),
    name: textOf(row.name) ?? '',
    vendor: textOf(row.vendor),
    image: isText(image?.url) ? image.url : null,
    currency: textOf(row.currency) ?? defaultCurrency,
    published: Boolean(row.published),
    listed: Boolean(row.listed),
    tags: textsIn(fromJson(row.tags, [])),
    categoryIds: [],
    attributes: Object.fromEntries(attributes.map(([name, values]) => [name, textsIn(values)])),
    variants: [],
  };
}

function toOptions(json: string | null): Record<string, string> {
  const options = fromJson<Record<string, string>>(json, {});
  for (const name in options) if (!isText(options[name])) delete options[name];
  return options;
}
