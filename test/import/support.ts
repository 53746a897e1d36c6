import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { readCategories } from '../../src/files/import/categories/read-categories.js';
import { PathEntries, pathOf } from '../../src/files/import/categories/entries.js';
import { plainText } from '../../src/files/reading/text.js';
import { Findings } from '../../src/files/import/findings.js';
import { readProducts } from '../../src/files/import/products/read-products.js';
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
  const products = await read(file, (text, findings) =>
    readProducts(text, { findings, currency, paths: new PathEntries(findings) }),
  );
  return products.map((product) => ({
    ...product,
    line: 0,
    categories: product.categories.map(pathOf),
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
