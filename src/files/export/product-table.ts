import type { EntityManager } from 'typeorm';
import { findCategories } from '../../catalog/categories/category-store.js';
import { fitOnPage } from '../../catalog/products/product-sizes.js';
import type { ProductStore } from '../../catalog/products/product-store.js';
import { selectIn } from '../../platform/database/bulk-sql.js';
import { pace } from '../pace.js';
import { MIN_EXPORTED_OPTIONS, productHeadings } from '../own-columns.js';
import { CategoryCells } from './category-cells.js';
import { rowsOf } from './product-rows.js';
import type { Page, Table } from './table.js';
import { MAX_OPTIONS } from '../../catalog/products/product.schemas.js';

const PRODUCTS_PER_PAGE = 50;
const PRODUCTS_PER_SURVEY = 1000;

/** Each option has a colon in the stored JSON. One in a name or a value only costs blank columns. */
const MOST_OPTIONS = `SELECT MAX(LENGTH(options) - LENGTH(REPLACE(options, ':', ''))) AS most
  FROM product_variant WHERE product_id BETWEEN ? AND ?`;

export async function productTable(db: EntityManager, store: ProductStore): Promise<Table> {
  const { total, optionCount } = await survey(db);
  const categories = await CategoryCells.of(await findCategories(db));

  async function* pages(): AsyncGenerator<Page> {
    for await (const ids of productIds(db, PRODUCTS_PER_PAGE)) {
      while (ids.length > 0) {
        const { count } = await fitOnPage(db, ids);
        const products = await store.findByIds(db, ids.splice(0, count));
        const skus = products.flatMap(({ variants }) => variants.map(({ sku }) => sku));
        const context = { categories, optionCount, onHand: await findOnHand(db, skus) };
        yield { rows: products.flatMap((product) => rowsOf(product, context)), count };
      }
    }
  }
  return { headings: productHeadings(optionCount), total, pages: pages() };
}

/** The header comes first, and must have columns for the variant with the most options. */
async function survey(db: EntityManager): Promise<{ total: number; optionCount: number }> {
  let [total, optionCount] = [0, MIN_EXPORTED_OPTIONS];
  for await (const ids of productIds(db, PRODUCTS_PER_SURVEY)) {
    const [{ most }] = await db.query<[{ most: number | null }]>(MOST_OPTIONS, [
      ids[0],
      ids.at(-1),
    ]);
    total += ids.length;
    optionCount = Math.max(optionCount, Math.min(most ?? 0, MAX_OPTIONS));
    await pace();
  }
  return { total, optionCount };
}

async function* productIds(db: EntityManager, limit: number): AsyncGenerator<number[]> {
  const select = `SELECT id FROM product WHERE id > ? ORDER BY id LIMIT ${limit}`;
  for (let after: number | undefined = 0; after !== undefined;) {
    const rows: { id: number }[] = await db.query(select, [after]);
    after = rows[limit - 1]?.id;
    if (rows.length > 0) yield rows.map(({ id }) => id);
  }
}

async function findOnHand(db: EntityManager, skus: string[]): Promise<Map<string, number>> {
  const select = 'SELECT sku, on_hand FROM stock_item WHERE sku';
  const rows = await selectIn<{ sku: string; on_hand: number }>(db, select, skus);
  return new Map(rows.map(({ sku, on_hand }) => [sku, on_hand]));
}
