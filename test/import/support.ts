import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { readCategories } from '../../src/files/import/categories/read-categories.js';
import { pathOf } from '../../src/files/import/categories/entries.js';
import { plainText } from '../../src/files/reading/text.js';
import { Findings } from '../../src/files/import/findings.js';
import { readProducts } from '../../src/files/import/products/formats/read-products.js';
import { gatherProducts } from '../../src/files/import/products/product-file.js';
import { inProject } from '../../scripts/harness/index.js';
import type { Shop } from '../support/shop.js';

export const fixturePath = (name: string) => inProject(`test/import/fixtures/${name}`);
export const fixture = (name: string) => readFileSync(fixturePath(name), 'utf8');
export const lines = (...rows: string[]) => rows.join('\n') + '\n';

/** Matches a warning or an error. */
export const at = (line: number, words: string) => ({
  line,
  message: expect.stringContaining(words),
});

export function importsOf(shop: Shop) {
  const post =
    (kind: string) =>
    (file: string | Buffer, query = '') =>
      shop.admin.post(`/imports/${kind}${query}`).type('text/csv').send(file);
  return {
    categories: post('categories'),
    products: post('products'),
    product: async (slug: string) =>
      (await shop.admin.get('/admin/products').query({ slug }).expect(200)).body.items[0],
    onHand: async (sku: string) =>
      (await shop.admin.get(`/stock/items/${encodeURIComponent(sku)}`).expect(200)).body.onHand,
    bySku: async (sku: string) =>
      (await shop.admin.get('/admin/products').query({ sku }).expect(200)).body.items[0],
    sell: (sku: string, quantity: number) =>
      shop.service
        .post('/stock/deductions')
        .set('Idempotency-Key', randomUUID())
        .send({ items: [{ sku, quantity }] }),
    /** What the whole shop holds, to show that a file has added nothing. */
    async totals() {
      const [{ products, variants, units }] = await shop.sql(`SELECT
        (SELECT COUNT(*) FROM product) AS products,
        (SELECT COUNT(*) FROM product_variant) AS variants,
        (SELECT COALESCE(SUM(on_hand), 0) FROM stock_item) AS units`);
      return { products, variants, units: Number(units) };
    },
    /** Every category's path, by id. */
    async paths() {
      const found: Record<number, string> = {};
      const walk = (nodes: any[], above: string) =>
        nodes.forEach(({ id, name, children }) => {
          found[id] = above + name;
          walk(children, `${found[id]} > `);
        });
      walk((await shop.admin.get('/admin/categories').expect(200)).body, '');
      return found;
    },
  };
}

async function read<T>(file: string | Buffer, reader: (text: Buffer, findings: Findings) => T) {
  const findings = new Findings();
  const result = await reader(await plainText(Buffer.from(file), findings), findings);
  findings.refuseIfErrors();
  return result;
}

/** What a file says, with no database and no line numbers. */
export async function productsIn(file: string | Buffer, currency = 'USD') {
  const { products } = await read(file, async (text, findings) =>
    gatherProducts(
      await readProducts(text, { findings, currency, roundPrices: false }),
      () => [],
      findings,
    ),
  );
  return Array.from(products, (product) => ({
    ...product,
    line: 0,
    variants: product.variants.map((variant) => ({ ...variant, line: 0 })),
  }));
}

export async function categoriesIn(file: string | Buffer) {
  const entries = await read(file, readCategories);
  return entries.map((entry) => [entry.id, pathOf(entry), entry.sort, entry.visible]);
}

export const errorsOf = (reading: Promise<unknown>) =>
  reading.then(
    () => [],
    (error) => error.errors ?? Promise.reject(error),
  );
