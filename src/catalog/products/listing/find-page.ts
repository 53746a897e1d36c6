import type { EntityManager } from 'typeorm';
import { readCursor, toPage, type Page } from '../../../platform/pagination.js';
import type { Audience } from '../../audience.js';
import { findFilledSubtree } from '../../categories/category-store.js';
import { findCategory } from '../../categories/category-views.js';
import { filtersOf, type Condition } from './filters.js';
import type { ListQuery } from './list-query.js';
import { mergeRuns, type Runs } from './merge-runs.js';
import { cursorSchema, ORDERS } from './orders.js';

/** The ids on one page of a list. Null if the audience knows no such category. */
export async function findPageOfIds(
  db: EntityManager,
  query: ListQuery,
  audience: Audience,
): Promise<Page<number> | null> {
  const { categoryId, sort, limit } = query;
  const after = readCursor(query.cursor, cursorSchema(sort));
  let categoryIds: number[] | undefined;
  if (categoryId !== undefined) {
    if (!(await findCategory(db, categoryId, audience))) return null;
    categoryIds = await findFilledSubtree(db, categoryId, audience);
    if (categoryIds.length === 0) return { items: [], nextCursor: null };
  }
  const published = audience === 'public' ? true : query.published;
  const runs = runsOf(categoryIds, filtersOf(query), published);
  const places = await mergeRuns(db, runs, ORDERS[sort], after, limit + 1);
  const { items, nextCursor } = toPage(places, limit, (place) => ({ sort, ...place }));
  return { items: items.map(({ id }) => id), nextCursor };
}

function runsOf(
  categoryIds: number[] | undefined,
  filters: Condition[],
  published: boolean | undefined,
): Runs {
  const shown = (flag: string): Condition[] =>
    published === undefined ? [] : [{ sql: `${flag} ${published ? '<>' : '='} 0` }];

  if (categoryIds && filters.length === 0) {
    // Not a join, which would let the planner start from `product` and sort afterwards.
    const flag = shown('(SELECT published FROM product WHERE product.id = product_id)');
    const each = categoryIds.map((id) => [{ sql: 'category_id = ?', values: [id] }, ...flag]);
    return { table: 'product_category', idColumn: 'product_id', each };
  }
  const conditions = [...shown('published'), ...filters];
  if (categoryIds) {
    // Integers from the database, and possibly more of them than a statement has parameters.
    const members = `SELECT product_id FROM product_category WHERE category_id IN (${categoryIds.join(',')})`;
    conditions.push({ sql: `id IN (${members})` });
  }
  return { table: 'product', idColumn: 'id', each: [conditions] };
}
