import type { EntityManager } from 'typeorm';
import {
  insertRows,
  inStatements,
  runAll,
  selectIn,
  updateRows,
  type SqlRow,
} from '../../platform/database/bulk-sql.js';
import type { InventoryPolicy } from '../../stock/index.js';

/** The columns that a bulk edit can set. The last is in `product_variant_extra`. */
export interface VariantColumns {
  price_e4: number;
  compare_at_price_e4: number | null;
  barcode: string | null;
  inventory_policy: InventoryPolicy;
  weight_grams: number | null;
}

export interface StoredVariant extends VariantColumns {
  sku: string;
  product_id: number;
  currency: string | null;
  has_extra_row: number;
}

export interface VariantChange {
  stored: StoredVariant;
  /** Only those that differ. */
  columns: Partial<VariantColumns>;
}

const VARIANTS = `SELECT v.sku, v.product_id, currency, price_e4, compare_at_price_e4, barcode,
  inventory_policy, weight_grams, x.sku IS NOT NULL AS has_extra_row
  FROM product_variant v JOIN product ON id = v.product_id
  LEFT JOIN product_variant_extra x ON x.product_id = v.product_id AND x.sku = v.sku WHERE v.sku`;

export async function findVariants(
  db: EntityManager,
  skus: string[],
): Promise<Map<string, StoredVariant>> {
  const rows = await selectIn<StoredVariant>(db, VARIANTS, skus);
  return new Map(rows.map((row) => [row.sku, row]));
}

/** Writes only the columns that change. */
export async function saveVariants(tx: EntityManager, changes: VariantChange[]): Promise<void> {
  // The rows of one statement must have the same columns.
  const byColumns = new Map<string, SqlRow[]>();
  const weights = { updated: [] as SqlRow[], added: [] as SqlRow[] };
  for (const { stored, columns } of changes) {
    const { product_id, sku } = stored;
    const { weight_grams, ...own } = columns;
    if (weight_grams !== undefined) {
      weights[stored.has_extra_row ? 'updated' : 'added'].push({ product_id, sku, weight_grams });
    }
    const names = Object.keys(own).join();
    if (names === '') continue;
    if (!byColumns.has(names)) byColumns.set(names, []);
    byColumns.get(names)!.push({ sku, ...own });
  }
  for (const rows of byColumns.values()) await updateRows(tx, 'product_variant', rows, 'sku');
  await updateRows(tx, 'product_variant_extra', weights.updated, ['product_id', 'sku']);
  await insertRows(tx, 'product_variant_extra', weights.added);
}

/** Moves the products' `updatedAt`, and gives them and their links their lowest price as sort key. */
export async function refreshProducts(tx: EntityManager, ids: number[]): Promise<void> {
  const products = `UPDATE product SET updated_at = ${Date.now()},
    price_key = (SELECT MIN(price_e4) FROM product_variant WHERE product_id = product.id) WHERE id`;
  const links = `UPDATE product_category SET
    price_key = (SELECT price_key FROM product WHERE id = product_id) WHERE product_id`;
  await runAll(tx, inStatements(products, ids));
  await runAll(tx, inStatements(links, ids));
}
