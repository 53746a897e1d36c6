import { availableParallelism } from 'node:os';
import { DataSource, type EntityManager } from 'typeorm';
import {
  askJson,
  runCli,
  startMysql,
  startRedis,
  startReplica,
} from '../../scripts/harness/index.js';
import { fromStoredPrice } from '../../src/catalog/products/money.js';
import { toProductData } from '../../src/catalog/products/product-data.js';
import { PARTS, productRow } from '../../src/catalog/products/product-rows.js';
import type { NewProduct } from '../../src/catalog/products/product.schemas.js';
import { insertRows } from '../../src/platform/database/bulk-sql.js';
import type { IndexedProduct } from '../../src/search/index/index.js';
import type { Context } from '../support/index.js';
import { CATEGORIES } from './catalog.js';
import { inBatches, type Engine } from './engine.js';
import { FACETS, PAGE_SIZE } from './workloads.js';

/** A replica searches on one thread, so a machine runs one for each core. */
export const REPLICAS = Math.min(availableParallelism(), 4);
const ADMIN_TOKEN = crypto.randomUUID();

function inputOf(product: IndexedProduct): NewProduct & { slug: string; currency: string } {
  const { slug, name, vendor, currency, tags, categoryIds, attributes, image } = product;
  return {
    ...{ slug, name, vendor, currency, tags, categoryIds, attributes },
    images: [{ url: image!, alt: null }],
    variants: product.variants.map(({ sku, price, compareAtPrice, options }) => ({
      ...{ sku, options, barcode: null, image: null, inventoryPolicy: 'deny' },
      price: fromStoredPrice(price, currency),
      compareAtPrice: compareAtPrice === null ? null : fromStoredPrice(compareAtPrice, currency),
    })),
  };
}

async function fill(tx: EntityManager, size: number): Promise<void> {
  const categories = CATEGORIES.map(({ id, name, parentId }) => ({
    id,
    name,
    parent_id: parentId,
  }));
  await insertRows(tx, 'category', categories);
  for (const batch of inBatches(size)) {
    const products = batch.map((each) => ({ id: each.id, data: toProductData(inputOf(each)) }));
    const rows = products.map(({ id, data }) => ({ id, ...productRow(data, Date.now()) }));
    await insertRows(tx, 'product', rows);
    for (const [table, rowsOf] of Object.entries(PARTS)) {
      await insertRows(
        tx,
        table,
        products.flatMap(({ id, data }) => rowsOf(id, data)),
      );
    }
  }
}

/** Replicas on MySQL and Redis. One is ready when it has built its index. */
export async function loadOurs(
  context: Context,
  size: number,
): Promise<Engine & { readyMs: number }> {
  const [mysql, redis] = [await context.own(startMysql()), await context.own(startRedis())];
  const env = { DATABASE_URL: await mysql.createDatabase(), REDIS_URL: redis.url, ADMIN_TOKEN };
  const { code, output } = await runCli(['migrate'], env);
  if (code !== 0) throw new Error(output);
  const source = new DataSource({ type: 'mysql', url: env.DATABASE_URL, charset: 'utf8mb4' });
  await source.initialize();
  await source.transaction((tx) => fill(tx, size)).finally(() => source.destroy());

  const start = performance.now();
  const { url, pid } = await context.own(startReplica(env));
  const readyMs = performance.now() - start;
  const urls = [url];
  while (urls.length < REPLICAS) urls.push((await context.own(startReplica(env))).url);
  return {
    url,
    urls,
    pid,
    readyMs,
    httpOf({ q, filters }) {
      const query = new URLSearchParams({
        limit: String(PAGE_SIZE),
        ...(q && { q }),
        ...(filters && {
          categoryId: String(filters.categoryId),
          'option.Color': filters.color,
          facets: FACETS.join(),
        }),
      });
      return { path: `/search?${query.toString()}` };
    },
    totalOf: (answer) => (answer as { total: number }).total,
    create: (product) =>
      askJson(url, { path: '/products', body: inputOf(product), token: ADMIN_TOKEN }),
  };
}
