import { isDeepStrictEqual } from 'node:util';
import type { EntityManager } from 'typeorm';
import { tagOf } from '../../cache/index.js';
import { checkIfMatch } from '../../caching/index.js';
import { Problem } from '../../platform/problem.js';
import type { Edit } from '../catalog-editor.js';
import { categoryEvents } from './category-events.js';
import {
  categoriesWithProducts,
  deleteCategories,
  findCategories,
  findLineage,
  hasChildren,
  insertCategories,
  nextCategoryId,
  updateCategories,
} from './category-store.js';
import { findCategory } from './category-views.js';
import type { Category, CategoryChanges, CategoryRow, NewCategory } from './category.schemas.js';
import { findFaults, MAX_DEPTH, type Fault } from './tree-rules.js';

// These run inside `CatalogEditor.edit`.

export async function createCategory(
  tx: EntityManager,
  input: NewCategory,
): Promise<Edit<Category>> {
  const { name, parentId = null, sort = 0, visible = true } = input;
  const row = { id: await nextCategoryId(tx), name, parentId, sort, visible };
  if (parentId !== null) {
    // A new category has no subtree, so only its ancestors matter.
    const ancestors = await findLineage(tx, parentId);
    if (ancestors.length === 0) throw refusal('unknown_parent', row);
    if (ancestors.length === MAX_DEPTH) throw refusal('too_deep', row);
  }
  await insertCategories(tx, [row]);
  return { result: await mustFind(tx, row.id), events: categoryEvents('created', [row]) };
}

export async function updateCategory(
  tx: EntityManager,
  id: number,
  changes: CategoryChanges,
  ifMatch?: string,
): Promise<Edit<Category>> {
  const current = await mustFind(tx, id, ifMatch);
  const row = { ...current, ...changes, id };
  if (row.parentId !== current.parentId) checkMove(await findCategories(tx), row);
  await updateCategories(tx, [row]);
  const result = await mustFind(tx, id);
  const events = categoryEvents('updated', isDeepStrictEqual(result, current) ? [] : [row]);
  // Voided even if nothing differs: SQL may have made the same change, behind the cache's back.
  return { result, events, tags: [tagOf('category', id)] };
}

export async function deleteCategory(
  tx: EntityManager,
  id: number,
  ifMatch?: string,
): Promise<Edit<void>> {
  await mustFind(tx, id, ifMatch);
  if (await hasChildren(tx, id)) {
    const detail = `Category ${id} has children. Move or delete them first.`;
    throw new Problem(409, 'category_has_children', detail);
  }
  if ((await categoriesWithProducts(tx, [id])).length > 0) {
    const detail = `Category ${id} has products. Take them out of it first.`;
    throw new Problem(409, 'category_has_products', detail);
  }
  await deleteCategories(tx, [id]);
  return { result: undefined, events: categoryEvents('deleted', [{ id }]) };
}

async function mustFind(tx: EntityManager, id: number, ifMatch?: string): Promise<Category> {
  const category = await findCategory(tx, id, 'admin');
  if (!category) throw Problem.notFound('category', id);
  // The public view of a category, where it has one, is the same.
  await checkIfMatch(ifMatch, category);
  return category;
}

/** Refuses only for faults that the move brings: one that SQL left elsewhere must not block it. */
function checkMove(rows: CategoryRow[], moved: CategoryRow): void {
  const before = findFaults(rows);
  const after = findFaults(rows.map((row) => (row.id === moved.id ? moved : row)));
  const fault = after.get(moved.id) ?? [...after].find(([id, its]) => before.get(id) !== its)?.[1];
  if (fault) throw refusal(fault, moved);
}

function refusal(fault: Fault, { id, parentId }: CategoryRow): Problem {
  switch (fault) {
    case 'unknown_parent':
      return Problem.invalid('parentId', `there is no category ${parentId}`);
    case 'too_deep':
      return Problem.invalid('parentId', `the tree's depth is limited to ${MAX_DEPTH} levels`);
    case 'cycle': {
      const detail = `That would make a cycle: category ${parentId} is in the subtree of ${id}.`;
      return new Problem(409, 'category_cycle', detail);
    }
  }
}
