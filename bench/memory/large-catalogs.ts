import type { EntityManager } from 'typeorm';
import { MAX_DEPTH } from '../../src/catalog/categories/tree-rules.js';
import { toProductData } from '../../src/catalog/products/product-data.js';
import { PARTS, productRow } from '../../src/catalog/products/product-rows.js';
import {
  MAX_LIST_LENGTH,
  MAX_OPTIONS,
  MAX_VARIANTS,
  newProductSchema,
} from '../../src/catalog/products/product.schemas.js';
import { MAX_CATEGORIES } from '../../src/files/import/categories/entries.js';
import { insertRows } from '../../src/platform/database/bulk-sql.js';
import { MAX_NAME_LENGTH } from '../../src/platform/schemas.js';

export interface LargeCatalog {
  name: string;
  fill(tx: EntityManager): Promise<void>;
  /** The paths of each burst are asked for at once. They differ, so that none shares a load. */
  bursts: string[][];
}

/** Above the id of the product that orders are for. */
const FIRST_ID = 1000;

export const times = <T>(count: number, each: (n: number) => T): T[] =>
  Array.from({ length: count }, (_, n) => each(n));
const five = (path: (n: number) => string): string[] => times(5, path);

/** JSON takes six characters for a control character, and one `茶` makes each take two bytes of heap. */
const costliest = (length: number, label: string | number): string =>
  `茶${label}`.padEnd(length - 1, '\u0001') + '.';

/** Checked by the service's own rules, so that it is known to be legal. */
async function addProduct(tx: EntityManager, id: number, fields: object): Promise<void> {
  const input = newProductSchema.parse({ name: `Large ${id}`, ...fields });
  const data = toProductData({ ...input, slug: `large-${id}`, currency: 'USD' });
  await insertRows(tx, 'product', [{ id, ...productRow(data, Date.now()) }]);
  for (const [table, rowsOf] of Object.entries(PARTS)) {
    await insertRows(tx, table, rowsOf(id, data));
  }
}

/** Three children to a category, which fills every level. The rest hang on the first. */
function addCategories(tx: EntityManager, nameOf: (id: number) => string): Promise<void> {
  const inFullTree = (3 ** MAX_DEPTH - 1) / 2;
  const rows = times(MAX_CATEGORIES, (n) => ({
    id: n + 1,
    name: nameOf(n + 1),
    parent_id: n === 0 ? null : n < inFullTree ? Math.ceil(n / 3) : 1,
  }));
  return insertRows(tx, 'category', rows);
}

export const MANY_CATEGORIES: LargeCatalog = {
  name: '100,000 categories',
  fill: (tx) => addCategories(tx, (id) => `Category ${id}`),
  bursts: [times(9, (n) => `/categories?depth=${n + 2}`)],
};

export const LARGEST_CATALOGS: LargeCatalog[] = [
  {
    name: '200 products of 1 MB',
    async fill(tx) {
      for (let id = FIRST_ID; id < FIRST_ID + 200; id++) {
        const variant = (n: number) => ({ sku: `${id}-${n}`, price: '1' });
        const withImage = (n: number) => ({ ...variant(n), image: '/'.padEnd(440, 'i') });
        const fields =
          id % 10 === 0
            ? { variants: times(MAX_VARIANTS, withImage) }
            : { variants: [variant(0)], description: 'ж'.repeat(500_000) };
        await addProduct(tx, id, fields);
      }
    },
    bursts: [
      five((n) => `/products?limit=${200 - n}`),
      five((n) => `/products?limit=${200 - n}&sort=name&q=large+${times(31, String).join('+')}`),
      five((n) => `/products?limit=200&${times(200, (k) => `sku=${FIRST_ID + k}-${n}`).join('&')}`),
      five((n) => `/products/${FIRST_ID + n}`),
      five(
        (n) =>
          `/availability?${times(200, (k) => `sku=${`${n}-${k}`.padEnd(255, 'x')}`).join('&')}`,
      ),
      ['/', '/docs', '/docs/swagger-ui-bundle.js', '/openapi.json', '/health/ready'],
    ],
  },
  {
    name: 'the largest product that imports can build',
    fill(tx) {
      const text = (label: string | number) => costliest(MAX_NAME_LENGTH, label);
      const url = `/${costliest(2047, '')}`;
      const options = Object.fromEntries(times(MAX_OPTIONS, (n) => [text(n), text(n)]));
      return addProduct(tx, FIRST_ID, {
        description: costliest(500_000, ''),
        tags: times(MAX_LIST_LENGTH, text),
        images: times(MAX_LIST_LENGTH, () => ({ url, alt: costliest(1024, '') })),
        variants: times(MAX_VARIANTS, (n) => ({
          sku: text(n),
          price: '1',
          barcode: text(n),
          image: url,
          options,
        })),
      });
    },
    bursts: [[`/products/${FIRST_ID}`, ...times(4, (n) => `/products?sort=newest&limit=${n + 1}`)]],
  },
  {
    name: '100,000 categories with the longest names, and a product in each',
    async fill(tx) {
      await addCategories(tx, (id) => costliest(MAX_NAME_LENGTH, id));
      for (let n = 0; n < MAX_CATEGORIES / MAX_LIST_LENGTH; n++) {
        const categoryIds = times(MAX_LIST_LENGTH, (k) => n * MAX_LIST_LENGTH + k + 1);
        await addProduct(tx, FIRST_ID + n, {
          categoryIds,
          variants: [{ sku: `${n}`, price: '1' }],
        });
      }
    },
    bursts: [
      ['/index/catalog.json', ...times(4, (n) => `/categories?depth=${MAX_DEPTH - n}`)],
      five((n) => `/categories/${29_000 + n}`),
      ['id', 'newest', 'name', 'price', '-price'].map(
        (sort) => `/products?categoryId=1&limit=200&sort=${sort}`,
      ),
    ],
  },
];
