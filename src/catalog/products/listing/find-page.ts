import type { EntityManager } from 'typeorm';
import { readCursor, toPage, type Page } from '../../../platform/pagination.js';
import type { Audience } from '../../audience.js';
import { findFilledSubtree } from '../../categories/category-store.js';
import { findCategory } from '../../categories/category-views.js';
import { fitOnPage, type Fit } from '../product-sizes.js';
import { allOf, filtersOf, type Condition } from './filters.js';
import type { ListQuery } from './list-query.js';
import { mergeRuns, productsWhere, type Runs } from './merge-runs.js';
import { CURSORS, ORDERS, type Order, type Place } from './orders.js';
import { sortedSearch } from './sorted-search.js';

/** Each merged category costs a subquery. Past this many, one pass over their links is cheaper. */
const MAX_MERGED_CATEGORIES = 5000;

export type PageOfIds = Page<number> & Pick<Fit, 'isOversize'>;

/**
 * The ids on one page of a list, by SQL: for an admin, for a slug or SKU, and while the search index
 * cannot say. Null if the audience knows no such category.
 */
export async function findPageOfIds(
  db: EntityManager,
  query: ListQuery,
  audience: Audience,
): Promise<PageOfIds | null> {
  const { categoryId, sort } = query;
  const after = readCursor(query.cursor, CURSORS[sort]);
  let categoryIds: number[] | undefined;
  if (categoryId !== undefined) {
    if (!(await findCategory(db, categoryId, audience))) return null;
    categoryIds = await findFilledSubtree(db, categoryId, audience);
    if (categoryIds.length === 0) return { items: [], nextCursor: null, isOversize: false };
  }
  const visible = audience === 'public' ? publicOnly(query) : query;
  return toPageOfIds(db, await findPlaces(db, visible, categoryIds, after), query);
}

/** Ends a page at its limit, or sooner if its products are large. A further place means a cursor. */
export async function toPageOfIds(
  db: EntityManager,
  places: Place[],
  { sort, limit }: ListQuery,
): Promise<PageOfIds> {
  const ids = places.slice(0, limit).map(({ id }) => id);
  const { count, isOversize } = await fitOnPage(db, ids);
  const { nextCursor } = toPage(places, count, (place) => ({ sort, ...place }));
  return { items: ids.slice(0, count), nextCursor, isOversize };
}

/** An unlisted product is found only by someone who has its slug or a SKU. */
function publicOnly(query: ListQuery): ListQuery {
  const isNamed = query.slug !== undefined || query.sku !== undefined;
  return { ...query, published: true, listed: isNamed ? undefined : true };
}

function findPlaces(
  db: EntityManager,
  query: ListQuery,
  categoryIds: number[] | undefined,
  after: Place | undefined,
): Promise<Place[]> {
  const order: Order = ORDERS[query.sort];
  const count = query.limit + 1;
  const filters = filtersOf(query);
  const flags = (['published', 'listed'] as const).flatMap((flag): Condition[] =>
    query[flag] === undefined ? [] : [{ sql: `${flag} ${query[flag] ? '<>' : '='} 0` }],
  );

  if (categoryIds && categoryIds.length <= MAX_MERGED_CATEGORIES && filters.length === 0) {
    // Not a join, which would let the planner start from `product` and sort afterwards.
    const hasFlags = `(SELECT ${allOf(flags).sql} FROM product WHERE product.id = product_id) <> 0`;
    const shown = flags.length > 0 ? [{ sql: hasFlags }] : [];
    const each = categoryIds.map((id) => [{ sql: 'category_id = ?', values: [id] }, ...shown]);
    const runs: Runs = { table: 'product_category', idColumn: 'product_id', each };
    return mergeRuns(db, runs, order, after, count);
  }
  const conditions = [...flags, ...filters];
  if (categoryIds) conditions.push(inCategories(categoryIds));
  return order.key && filters.length > 0
    ? sortedSearch(db, conditions, { ...order, key: order.key }, after, count)
    : mergeRuns(db, productsWhere(conditions), order, after, count);
}

/** Inlined: they are integers from the database, and may outnumber a statement's parameters. */
function inCategories(ids: number[]): Condition {
  const members = `SELECT product_id FROM product_category WHERE category_id IN (${ids.join(',')})`;
  return { sql: `id IN (${members})` };
}
