import type { EntityManager } from 'typeorm';
import { selectIn } from '../../platform/database/bulk-sql.js';
import { fromStoredPrice } from './money.js';
import type { Product, Variant } from './product.schemas.js';
import { slugOf } from './slug.js';

interface StoredExtras {
  external_id: string | null;
  metadata: string | null;
}

/** Direct SQL may have set nothing but the name, so nearly all of it can be null. */
interface StoredProduct extends StoredExtras {
  id: number;
  name: string;
  published: number;
  listed: number;
  attributes: string | null;
  slug: string | null;
  vendor: string | null;
  currency: string | null;
  created_at: number;
  updated_at: number;
  tags: string | null;
  images: string | null;
  description: string | null;
}

interface StoredVariant extends StoredExtras, Pick<Variant, 'sku' | 'barcode' | 'image'> {
  product_id: number;
  price_e4: number;
  compare_at_price_e4: number | null;
  options: string | null;
  inventory_policy: Variant['inventoryPolicy'];
  weight_grams: number | null;
}

interface StoredLink {
  product_id: number;
  category_id: number;
}

const PRODUCTS = `SELECT id, name, published, slug, vendor, currency, created_at, updated_at,
  tags, images, description, listed, external_id, attributes, metadata FROM product
  LEFT JOIN product_content c ON c.product_id = id
  LEFT JOIN product_extra x ON x.product_id = id WHERE`;
const VARIANTS = `SELECT product_id, sku, price_e4, compare_at_price_e4, barcode, image, options,
  inventory_policy, external_id, weight_grams, metadata FROM product_variant
  LEFT JOIN product_variant_extra USING (product_id, sku) WHERE product_id`;
const LINKS = 'SELECT product_id, category_id FROM product_category WHERE product_id';
const IN_ORDER = 'ORDER BY product_id, position';

/** Whole products, by id. It takes three statements: call it in a snapshot, or under the guard. */
export async function readProducts(
  db: EntityManager,
  column: 'id' | 'slug',
  values: Iterable<number | string>,
  defaultCurrency: string,
): Promise<Map<number, Product>> {
  const products = new Map<number, Product>();
  for (const row of await selectIn<StoredProduct>(db, `${PRODUCTS} ${column}`, values)) {
    products.set(row.id, toProduct(row, defaultCurrency));
  }
  for (const row of await selectIn<StoredVariant>(db, VARIANTS, products.keys(), IN_ORDER)) {
    const { variants, currency } = products.get(row.product_id)!;
    variants.push(toVariant(row, currency));
  }
  for (const row of await selectIn<StoredLink>(db, LINKS, products.keys(), IN_ORDER)) {
    products.get(row.product_id)!.categoryIds.push(row.category_id);
  }
  return products;
}

function toProduct(row: StoredProduct, defaultCurrency: string): Product {
  return {
    id: row.id,
    slug: slugOf(row.id, row.slug),
    name: row.name,
    description: row.description ?? '',
    vendor: row.vendor,
    tags: fromJson(row.tags, []),
    categoryIds: [],
    published: Boolean(row.published),
    currency: row.currency ?? defaultCurrency,
    images: fromJson(row.images, []),
    variants: [],
    externalId: row.external_id,
    listed: Boolean(row.listed),
    attributes: fromJson(row.attributes, {}),
    metadata: fromJson(row.metadata, {}),
    createdAt: toTime(row.created_at),
    updatedAt: toTime(row.updated_at),
  };
}

function toVariant(row: StoredVariant, currency: string): Variant {
  const before = row.compare_at_price_e4;
  return {
    sku: row.sku,
    price: fromStoredPrice(row.price_e4, currency),
    compareAtPrice: before === null ? null : fromStoredPrice(before, currency),
    barcode: row.barcode,
    image: row.image,
    options: fromJson(row.options, {}),
    inventoryPolicy: row.inventory_policy,
    externalId: row.external_id,
    weightGrams: row.weight_grams,
    metadata: fromJson(row.metadata, {}),
  };
}

/** One cell that SQL filled with something else must not take down every list that it is in. */
export function fromJson<T extends object>(json: string | null, empty: T): T {
  if (json === null) return empty;
  try {
    const value = JSON.parse(json) as T;
    return Object.getPrototypeOf(value) === Object.getPrototypeOf(empty) ? value : empty;
  } catch {
    return empty;
  }
}

function toTime(epochMs: number): string {
  return new Date(new Date(epochMs).getTime() || 0).toISOString();
}
