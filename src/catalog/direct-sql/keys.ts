import type { EntityManager } from 'typeorm';
import { chunksOf, selectIn, updateRows, type SqlRow } from '../../platform/database/bulk-sql.js';
import { fromJson } from '../products/product-reader.js';
import { productKeys, type KeySources } from '../products/product-rows.js';

/** Each may have 2,048 variants. */
const PRODUCTS_AT_ONCE = 100;

const PRODUCTS = `SELECT id, name, vendor, tags, price_key, name_key, keyed_name, keywords
  FROM product LEFT JOIN product_content ON product_id = id WHERE id`;
const VARIANTS = 'SELECT product_id, sku, price_e4 FROM product_variant WHERE product_id';

type ProductRow = SqlRow & { id: number; name: string; vendor: string | null; tags: string | null };
type VariantRow = { product_id: number; sku: string; price_e4: number };

/** Makes the stored sort and search keys of these products agree with their data again. */
export async function repairKeys(tx: EntityManager, ids: number[]): Promise<void> {
  for await (const chunk of chunksOf(ids, PRODUCTS_AT_ONCE)) {
    const rows = await selectIn<ProductRow>(tx, PRODUCTS, chunk);
    const sources = new Map<number, KeySources>();
    for (const { id, name, vendor, tags } of rows) {
      sources.set(id, { name, vendor, tags: fromJson(tags, []), skus: [], prices: [] });
    }
    for (const variant of await selectIn<VariantRow>(tx, VARIANTS, chunk, 'ORDER BY position')) {
      sources.get(variant.product_id)?.skus.push(variant.sku);
      sources.get(variant.product_id)?.prices.push(variant.price_e4);
    }
    const repaired = rows.flatMap((row) => {
      const keys = productKeys(sources.get(row.id)!);
      const isRight = Object.entries(keys).every(([column, value]) => row[column] === value);
      return isRight ? [] : [{ id: row.id, ...keys }];
    });
    await updateRows(tx, 'product', repaired);
    // Also where the product's own were right: SQL may have inserted a link without them.
    await tx.query(`UPDATE product_category SET
      price_key = (SELECT price_key FROM product WHERE id = product_id),
      name_key = (SELECT name_key FROM product WHERE id = product_id)
      WHERE product_id IN (${chunk.join()}) AND EXISTS (SELECT 1 FROM product WHERE id = product_id)`);
  }
}
