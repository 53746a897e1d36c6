import { setImmediate as nextTurn } from 'node:timers/promises';
import type { EntityManager } from 'typeorm';
import type { Audience } from '../audience.js';
import {
  deleteIn,
  insertRows,
  selectIn,
  updateRows,
  type SqlRow,
} from '../../platform/database/bulk-sql.js';
import type { CategoryRow } from './category.schemas.js';
import { MAX_DEPTH } from './tree-rules.js';

interface StoredCategory {
  id: number;
  name: string;
  parent_id: number | null;
  sort: number;
  visible: number;
}

const COLUMNS = 'c.id, c.name, c.parent_id, c.sort, c.visible';
/** Nearly every shop's tree is one statement. SQLite holds up other requests while one runs. */
const ROWS_PER_READ = 20_000;

function fromStored({ id, name, parent_id, sort, visible }: StoredCategory): CategoryRow {
  // Many shops' tables give a root the parent 0, and SQL may have copied one.
  return { id, name, parentId: parent_id || null, sort, visible: Boolean(visible) };
}

function toStored({ id, name, parentId, sort, visible }: CategoryRow): SqlRow & { id: number } {
  return { id, name, parent_id: parentId, sort, visible: Number(visible) };
}

/** Every category, in the order of siblings. Call it in a snapshot, or under the guard. */
export async function findCategories(db: EntityManager): Promise<CategoryRow[]> {
  const rows: CategoryRow[] = [];
  for (let after = ''; ; after = `WHERE c.id > ${rows.at(-1)!.id}`) {
    const part = await db.query<StoredCategory[]>(
      `SELECT ${COLUMNS} FROM category c ${after} ORDER BY c.id LIMIT ${ROWS_PER_READ}`,
    );
    for (const row of part) rows.push(fromStored(row));
    // The sort is stable, so ties stay in order of id.
    if (part.length < ROWS_PER_READ) return rows.sort((a, b) => a.sort - b.sort);
    await nextTurn();
  }
}

/** The category, after its ancestors; empty if there is none. It ends even if SQL made a cycle. */
export async function findLineage(db: EntityManager, id: number): Promise<CategoryRow[]> {
  const rows = await db.query<StoredCategory[]>(
    `WITH RECURSIVE up (id, parent_id, height) AS (
       SELECT id, parent_id, 1 FROM category WHERE id = ?
       UNION ALL
       SELECT c.id, c.parent_id, height + 1 FROM up JOIN category c ON c.id = up.parent_id
       WHERE height < ${MAX_DEPTH}
     )
     SELECT ${COLUMNS} FROM up JOIN category c ON c.id = up.id ORDER BY height`,
    [id],
  );
  return [...new Map(rows.map((row) => [row.id, fromStored(row)])).values()].reverse();
}

/** The ids of the category and its descendants, but for those that have no product of their own. */
export async function findFilledSubtree(
  db: EntityManager,
  id: number,
  audience: Audience,
): Promise<number[]> {
  const rows = await db.query<{ id: number }[]>(
    `WITH RECURSIVE down (id, depth) AS (
       SELECT id, 1 FROM category WHERE id = ?
       UNION ALL
       SELECT c.id, depth + 1 FROM down JOIN category c ON c.parent_id = down.id
       WHERE depth < ${MAX_DEPTH} ${audience === 'public' ? 'AND c.visible <> 0' : ''}
     )
     SELECT DISTINCT id FROM down
     WHERE (SELECT 1 FROM product_category WHERE category_id = down.id LIMIT 1) IS NOT NULL`,
    [id],
  );
  return rows.map((row) => row.id);
}

export async function existingCategories(db: EntityManager, ids: number[]): Promise<number[]> {
  const rows = await selectIn<{ id: number }>(db, 'SELECT id FROM category WHERE id', ids);
  return rows.map(({ id }) => id);
}

export async function hasChildren(db: EntityManager, id: number): Promise<boolean> {
  const sql = 'SELECT id FROM category WHERE parent_id = ? LIMIT 1';
  return (await db.query<unknown[]>(sql, [id])).length > 0;
}

export async function categoriesWithProducts(db: EntityManager, ids: number[]): Promise<number[]> {
  const select = 'SELECT DISTINCT category_id AS id FROM product_category WHERE category_id';
  return (await selectIn<{ id: number }>(db, select, ids)).map(({ id }) => id);
}

export async function productsIn(
  db: EntityManager,
  categoryIds: Iterable<number>,
): Promise<number[]> {
  const select = 'SELECT DISTINCT product_id AS id FROM product_category WHERE category_id';
  const rows = await selectIn<{ id: number }>(db, select, categoryIds);
  return [...new Set(rows.map(({ id }) => id))];
}

/**
 * The first of the ids that were never used. A new category must not inherit an old one's links
 * from outside, nor the children and products that a direct DELETE left behind.
 */
export async function nextCategoryId(tx: EntityManager): Promise<number> {
  const rows = await tx.query<{ id: number | null }[]>(
    `SELECT MAX(id) AS id FROM category
     UNION ALL SELECT MAX(parent_id) FROM category
     UNION ALL SELECT MAX(category_id) FROM product_category
     UNION ALL SELECT last_category_id FROM catalog_guard`,
  );
  return Math.max(...rows.map(({ id }) => id ?? 0)) + 1;
}

export function insertCategories(tx: EntityManager, rows: CategoryRow[]): Promise<void> {
  return insertRows(tx, 'category', rows.map(toStored));
}

export function updateCategories(tx: EntityManager, rows: CategoryRow[]): Promise<void> {
  return updateRows(tx, 'category', rows.map(toStored));
}

export async function deleteCategories(tx: EntityManager, ids: number[]): Promise<void> {
  const lastId = (await nextCategoryId(tx)) - 1;
  await tx.query('UPDATE catalog_guard SET last_category_id = ?', [lastId]);
  await deleteIn(tx, 'category', 'id', ids);
}
