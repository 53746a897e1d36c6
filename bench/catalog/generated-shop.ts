import type { EntityManager } from 'typeorm';
import { startReplica, type Env, type Replica } from '../../scripts/harness/index.js';
import { insertRows } from '../../src/platform/database/bulk-sql.js';
import { productExtras, variantExtras } from '../../src/catalog/products/product-data.js';
import { PARTS, productRow } from '../../src/catalog/products/product-rows.js';
import type { ProductData } from '../../src/catalog/products/product.schemas.js';
import { type Context, openDatabase } from '../support/index.js';

export const ADMIN_TOKEN = crypto.randomUUID();

/** Ids spell the path: root 1 holds 100 to 109, and 100 holds 1000 to 1009. */
export const MEASURED = { root: 1, branch: 100, leaf: 1000 };

const ADJECTIVES = 'Light Sturdy Classic Folding Compact Woven Quiet Bright Modular Vintage Deep';
const NOUNS = 'Kettle Lamp Jacket Chair Bottle Tent Notebook Pan Basket Speaker Rug Clock 茶壶';
const BATCH = 5000;

export interface GeneratedShop {
  url: string;
  replica: Replica;
  db: EntityManager;
}

/** A repeatable stand-in for a random number below `limit`. */
const scatter = (n: number, limit: number): number => (Math.imul(n, 2_654_435_761) >>> 7) % limit;

function pick(words: string, n: number): string {
  const choices = words.split(' ');
  return choices[scatter(n, choices.length)]!;
}

/** As after an import, a category's products have neighbouring ids, and similar prices. */
function leafAt(share: number): number {
  if (share < 0.5) return 1100 + Math.floor((share / 0.5) * 900);
  return share < 0.95 ? 1001 + Math.floor(((share - 0.5) / 0.45) * 99) : MEASURED.leaf;
}

function dataOf(id: number, size: number): ProductData {
  const leaf = leafAt((id - 1) / size);
  const categoryIds = new Set([leaf, ...(id % 5 === 0 ? [1000 + scatter(id, 1000)] : [])]);
  const price = `${10 + (leaf % 37) * 5 + scatter(id, 40)}.99`;
  const plain = { compareAtPrice: null, barcode: null, image: null, options: {} };
  return {
    slug: `item-${id}`,
    name: `${pick(ADJECTIVES, id)} ${pick(NOUNS, id + size)} ${scatter(id, 9000)}`,
    description: '<p>Made to last, and easy to repair.</p>'.repeat(8),
    vendor: `Maker ${scatter(id, 200)}`,
    tags: [pick('steel cotton oak glass wool', id)],
    categoryIds: [...categoryIds],
    published: scatter(id, 20) !== 0,
    currency: 'USD',
    images: [{ url: `/images/${id}.jpg`, alt: null }],
    variants: [
      { sku: `SKU-${id}-A`, price, inventoryPolicy: 'deny', ...plain, ...variantExtras() },
    ],
    ...productExtras(),
  };
}

async function fill(tx: EntityManager, size: number): Promise<void> {
  const range = (first: number, count: number) => [...Array(count).keys()].map((n) => first + n);
  const category = (id: number, parent_id: number | null) => ({ id, name: `C${id}`, parent_id });
  await insertRows(tx, 'category', [
    ...range(1, 10).map((id) => category(id, null)),
    ...range(100, 100).map((id) => category(id, Math.floor(id / 10) - 9)),
    ...range(1000, 1000).map((id) => category(id, Math.floor(id / 10))),
  ]);
  for (let first = 1; first <= size; first += BATCH) {
    const products = range(first, BATCH).map((id) => ({ id, data: dataOf(id, size) }));
    const rows = products.map(({ id, data }) => ({ id, ...productRow(data, Date.now()) }));
    await insertRows(tx, 'product', rows);
    for (const [table, rowsOf] of Object.entries(PARTS)) {
      const parts = products.flatMap(({ id, data }) => rowsOf(id, data));
      await insertRows(tx, table, parts);
    }
  }
}

/** One replica with `size` products, on SQLite unless `env` names a database. */
export async function startGeneratedShop(
  context: Context,
  size: number,
  env: Env,
): Promise<GeneratedShop> {
  const replica = await context.own(startReplica({ ...env, ADMIN_TOKEN }));
  const source = await openDatabase(replica, env);
  await context.own(Promise.resolve({ stop: () => source.destroy() }));
  await source.transaction((tx) => fill(tx, size));
  return { url: replica.url, replica, db: source.manager };
}
