import { CacheService } from '../../src/cache/index.js';
import { insertCategories } from '../../src/catalog/categories/category-store.js';
import type { CategoryRow } from '../../src/catalog/categories/category.schemas.js';
import { toProductData } from '../../src/catalog/products/product-data.js';
import { ProductStore } from '../../src/catalog/products/product-store.js';
import { newProductSchema } from '../../src/catalog/products/product.schemas.js';
import type { Shop } from '../support/shop.js';

let serial = 0;

/** A word that no other test's data holds. */
export const unique = (stem: string) => `${stem}${++serial}x`;

export async function addCategory(shop: Shop, name: string, fields: object = {}) {
  const { body } = await shop.admin
    .post('/categories')
    .send({ name, ...fields })
    .expect(201);
  return body.id as number;
}

/** Each category under the one before. */
export async function addChain(shop: Shop, ...names: string[]) {
  const ids: number[] = [];
  for (const name of names) ids.push(await addCategory(shop, name, { parentId: ids.at(-1) }));
  return ids;
}

export async function addProduct(shop: Shop, fields: object = {}) {
  const least = { name: unique('Product'), variants: [{ sku: unique('SKU'), price: '10' }] };
  const { body } = await shop.admin
    .post('/products')
    .send({ ...least, ...fields })
    .expect(201);
  return body;
}

export async function get(shop: Shop, path: string, query: object = {}) {
  const client = path.startsWith('/admin') || path.startsWith('/stock') ? shop.admin : shop.anyone;
  return (await client.get(path).query(query).expect(200)).body;
}

export const namesOf = (items: { name: string }[]) => items.map(({ name }) => name);

/** Direct SQL, and then what the binlog reader would do. */
export async function behindOurBack(shop: Shop, ...statements: string[]) {
  for (const sql of statements) await shop.sql(sql);
  await shop.admin.post('/admin/cache/invalidate').send({ all: true }).expect(200);
}

export const dataOf = (fields: object) =>
  toProductData({ slug: unique('slug'), currency: 'USD', ...newProductSchema.parse(fields) });

/** Many rows in one write, since each write over HTTP waits for the cache's lease. */
export function seed(
  shop: Shop,
  categories: (Partial<CategoryRow> & { id: number })[],
  products: object[] = [],
) {
  const defaults = { name: 'Category', parentId: null, sort: 0, visible: true };
  const rows = categories.map((category) => ({ ...defaults, ...category }));
  const writes = products.map((fields) => ({ data: dataOf(fields) }));
  return shop.app.get(CacheService).write(async (tx) => {
    await insertCategories(tx, rows);
    return { result: await shop.app.get(ProductStore).save(tx, writes), tags: ['all'] };
  });
}
