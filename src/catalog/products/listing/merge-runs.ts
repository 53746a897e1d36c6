import type { EntityManager } from 'typeorm';
import { allOf, type Condition } from './filters.js';
import { comparePlaces, type Order, type Place } from './orders.js';

/** Runs of products that an index already has in order: a whole table, or one for each category. */
export interface Runs {
  table: 'product' | 'product_category';
  idColumn: string;
  /** For each run, what selects it. */
  each: Condition[][];
}

export function productsWhere(conditions: Condition[]): Runs {
  return { table: 'product', idColumn: 'id', each: [conditions] };
}

/** The first statement is small, to find a bound for the rest. SQLite allows 500 in a UNION. */
const FIRST_BATCH = 4;
const LARGEST_BATCH = 128;

/**
 * The first `count` places after a cursor, across all runs. No run gives more than `count` rows, so
 * the cost depends on how many runs there are, and neither on their length nor on the cursor.
 */
export async function mergeRuns(
  db: EntityManager,
  runs: Runs,
  order: Order,
  after: Place | undefined,
  count: number,
): Promise<Place[]> {
  let best: Place[] = [];
  for (const range of rangesAfter(after, order, runs.idColumn)) {
    let size = FIRST_BATCH;
    for (let start = 0; start < runs.each.length; start += size, size = grown(size)) {
      // Once the page is full, later runs need only show what beats its last row.
      const last = best[count - 1];
      const bound = last ? [range.upTo(last)] : [];
      const batch = runs.each.slice(start, start + size);
      const each = batch.map((run) => [...run, ...range.conditions, ...bound]);
      const found = await readRuns(db, { ...runs, each }, order, count);
      // A product may be in several of the categories.
      const distinct = new Map([...best, ...found].map((place) => [place.id, place]));
      best = [...distinct.values()].sort((a, b) => comparePlaces(order, a, b)).slice(0, count);
    }
    if (best.length === count) break;
  }
  return best;
}

const grown = (size: number): number => Math.min(4 * size, LARGEST_BATCH);

interface Range {
  conditions: Condition[];
  upTo: (last: Place) => Condition;
}

/**
 * What follows a cursor: the rest of its key's ties, then the later keys. As one condition, one
 * database or another would scan all the ties, and thousands of products can share a price.
 */
function rangesAfter(after: Place | undefined, order: Order, idColumn: string): Range[] {
  const [beyond, within] = order.descending ? ['<', '>='] : ['>', '<='];
  const compare = (column: string, operator: string, value: number | string): Condition => ({
    sql: `${column} ${operator} ?`,
    values: [value],
  });
  const byId: Range = {
    conditions: after ? [compare(idColumn, beyond, after.id)] : [],
    upTo: (last) => compare(idColumn, within, last.id),
  };
  const { key } = order;
  if (!key) return [byId];
  const byKey: Range = {
    conditions: after ? [compare(key, beyond, after.key!)] : [],
    upTo: (last) => compare(key, within, last.key!),
  };
  if (!after) return [byKey];
  return [{ ...byId, conditions: [compare(key, '=', after.key!), ...byId.conditions] }, byKey];
}

function readRuns(db: EntityManager, runs: Runs, order: Order, count: number): Promise<Place[]> {
  const { table, idColumn, each } = runs;
  const columns = order.key ? `${order.key} AS \`key\`, ${idColumn} AS id` : `${idColumn} AS id`;
  const first = (...by: (string | undefined)[]): string => {
    const terms = by.flatMap((column) =>
      column ? column + (order.descending ? ' DESC' : '') : [],
    );
    return `ORDER BY ${terms.join(', ')} LIMIT ${count}`;
  };
  const selects = each.map((conditions) => {
    const where = allOf(conditions).sql;
    const run = `SELECT ${columns} FROM ${table} WHERE ${where} ${first(order.key, idColumn)}`;
    return `SELECT * FROM (${run}) run`;
  });
  const { values } = allOf(each.flat());
  return db.query(`${selects.join(' UNION ')} ${first(order.key && '`key`', 'id')}`, values);
}
