import type { EntityManager } from 'typeorm';
import { allOf, type Condition } from './filters.js';
import { mergeRuns, productsWhere } from './merge-runs.js';
import type { Order, Place } from './orders.js';

/** How far along the index to look, for each row wanted: enough for a word in 1 product of 40. */
const ROWS_PER_MATCH = 40;

/**
 * A search in the order of a key. Walking the key's index fills a page of a common word at once,
 * but for a rare one it fetches every product out of order, several times slower than a scan. No
 * planner knows how rare a word is. So walk a little way, and scan if that was not enough.
 */
export async function sortedSearch(
  db: EntityManager,
  conditions: Condition[],
  order: Order & Required<Pick<Order, 'key'>>,
  after: Place | undefined,
  count: number,
): Promise<Place[]> {
  const { key } = order;
  const [beyond, before, direction] = order.descending ? ['<', '>', 'DESC'] : ['>', '<', 'ASC'];

  const ahead = allOf(after ? [{ sql: `${key} ${beyond}= ?`, values: [after.key!] }] : []);
  const [horizon] = await db.query<Place[]>(
    `SELECT ${key} AS \`key\` FROM product WHERE ${ahead.sql}
     ORDER BY ${key} ${direction} LIMIT 1 OFFSET ${ROWS_PER_MATCH * count}`,
    ahead.values,
  );
  const isNear = horizon ? [{ sql: `${key} ${before}= ?`, values: [horizon.key!] }] : [];
  const near = await mergeRuns(db, productsWhere([...conditions, ...isNear]), order, after, count);
  if (!horizon || near.length === count) return near;

  // The key in a form that has no index, which is the one hint that every database takes.
  const plain = `COALESCE(${key}, ${key})`;
  const far = allOf([...conditions, { sql: `${plain} ${beyond} ?`, values: [horizon.key!] }]);
  const rest = await db.query<Place[]>(
    `SELECT ${key} AS \`key\`, id FROM product WHERE ${far.sql}
     ORDER BY ${plain} ${direction}, id ${direction} LIMIT ${count - near.length}`,
    far.values,
  );
  return [...near, ...rest];
}
