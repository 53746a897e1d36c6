import type { EntityManager } from 'typeorm';
import { chunksOf, placeholders } from '../../platform/database/bulk-sql.js';

/** What a page's products may weigh together: 200 of 20 KB, or four of the largest JSON body. */
export const MAX_PAGE_BYTES = 4 * 1024 * 1024;
/** A default page takes one statement, and a page of huge products stops measuring early. */
const IDS_PER_STATEMENT = 50;
/** The field names and prices of a variant in JSON. */
const VARIANT_OVERHEAD_BYTES = 200;

const bytesOf = (...columns: string[]): string =>
  columns.map((column) => `COALESCE(OCTET_LENGTH(${column}), 0)`).join(' + ');

/** For each table, the bytes of one row. */
const ROW_BYTES = Object.entries({
  product_content: bytesOf('description', 'tags', 'images'),
  product_variant: `${VARIANT_OVERHEAD_BYTES} + ${bytesOf('sku', 'barcode', 'image', 'options')}`,
  product_extra: bytesOf('external_id', 'attributes', 'metadata'),
  product_variant_extra: bytesOf('external_id', 'metadata'),
});

export interface Fit {
  count: number;
  /** The first product is larger than a page, and so is alone on it. */
  isOversize: boolean;
}

/** How many of these products, from the first, fit on a page. The database measures them. */
export async function fitOnPage(db: EntityManager, ids: number[]): Promise<Fit> {
  let count = 0;
  let total = 0;
  for await (const chunk of chunksOf(ids, IDS_PER_STATEMENT)) {
    const sizes = await measure(db, chunk);
    for (const id of chunk) {
      total += sizes.get(id) ?? 0;
      if (total > MAX_PAGE_BYTES) return { count: Math.max(count, 1), isOversize: count === 0 };
      count++;
    }
  }
  return { count, isOversize: false };
}

/** Leaves out the product's own row and its category ids, which are a few KB at most. */
async function measure(db: EntityManager, ids: number[]): Promise<Map<number, number>> {
  const where = `WHERE product_id IN (${placeholders(ids.length)})`;
  const selects = ROW_BYTES.map(
    ([table, bytes]) =>
      `SELECT product_id, SUM(${bytes}) AS bytes FROM ${table} ${where} GROUP BY product_id`,
  );
  const rows = await db.query<{ product_id: number; bytes: number }[]>(
    selects.join(' UNION ALL '),
    selects.flatMap(() => ids),
  );
  const sizes = new Map<number, number>();
  for (const { product_id: id, bytes } of rows) sizes.set(id, (sizes.get(id) ?? 0) + bytes);
  return sizes;
}
