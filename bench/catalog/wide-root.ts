import { insertRows } from '../../src/platform/database/bulk-sql.js';
import { inTurns, type Row } from '../support/index.js';
import type { GeneratedShop } from './generated-shop.js';
import { announce, timeUncached } from './requests.js';

const PRODUCTS = 10_000;
const NARROW = { id: 10_000, children: 100 };
const WIDE = { id: 20_000, children: 10_000 };
const ROUNDS = 41;

export const WIDE_ROOT_METHOD = `Wide roots: the same 10,000 products are under a root with 10,000
subcategories and under one with 100. The figure is the median time of an uncached first page by price.`;

async function addRoot({ db }: GeneratedShop, { id, children }: typeof WIDE): Promise<void> {
  const below = Array.from({ length: children }, (_, n) => id + 1 + n);
  await insertRows(db, 'category', [
    { id, name: `C${id}`, parent_id: null },
    ...below.map((child) => ({ id: child, name: `C${child}`, parent_id: id })),
  ]);
  await db.query(`INSERT INTO product_category (product_id, category_id, position, price_key, name_key)
    SELECT id, ${id + 1} + id % ${children}, 9, price_key, name_key FROM product WHERE id <= ${PRODUCTS}`);
}

/** It adds to the shop's tree, so it comes last. */
export async function measureWideRoot(name: string, shop: GeneratedShop): Promise<Row[]> {
  for (const root of [NARROW, WIDE]) await addRoot(shop, root);
  await announce(shop);
  const rows: Row[] = [];
  for (const route of ['/products', '/search']) {
    const pagesOf = ({ id }: typeof WIDE) => {
      let limit = 24;
      return () => timeUncached(shop, `${route}?categoryId=${id}&sort=price&limit=${limit++}`, 24);
    };
    const ms = await inTurns(ROUNDS, { narrow: pagesOf(NARROW), wide: pagesOf(WIDE) });
    rows.push({
      name: `${name}, ${route} of a root with 10,000 subcategories`,
      value: ms.wide,
      unit: 'ms',
      baseline: { name: '100 subcategories', value: ms.narrow },
      target: { atMost: 3 },
    });
  }
  return rows;
}
