import type { EntityManager } from 'typeorm';
import type { Audience } from '../audience.js';
import { findLineage } from './category-store.js';
import type { Category, CategoryNode, CategoryRow } from './category.schemas.js';

export type ChildrenByParent = Map<number | null, CategoryRow[]>;

export function groupByParent(rows: CategoryRow[]): ChildrenByParent {
  const children: ChildrenByParent = new Map();
  for (const row of rows) {
    if (!children.has(row.parentId)) children.set(row.parentId, []);
    children.get(row.parentId)!.push(row);
  }
  return children;
}

/**
 * The first levels of the tree. It grows from the roots, so it never meets a cycle or an orphan
 * that direct SQL has left.
 */
export function toTree(
  children: ChildrenByParent,
  depth: number,
  audience: Audience,
): CategoryNode[] {
  const isAdmin = audience === 'admin';
  const nodesUnder = (parentId: number | null, levels: number): CategoryNode[] =>
    (children.get(parentId) ?? [])
      .filter(({ visible }) => visible || isAdmin)
      .map(({ id, name, sort, visible }) => ({
        id,
        name,
        parentId,
        sort,
        visible: isAdmin ? visible : undefined,
        children: levels > 1 ? nodesUnder(id, levels - 1) : [],
      }));
  return nodesUnder(null, depth);
}

export async function findCategory(
  db: EntityManager,
  id: number,
  audience: Audience,
): Promise<Category | null> {
  const lineage = await findLineage(db, id);
  const category = lineage.at(-1);
  const isInPublicTree = lineage[0]?.parentId === null && lineage.every((row) => row.visible);
  if (!category || (audience === 'public' && !isInPublicTree)) return null;
  return { ...category, path: lineage.map(({ id, name }) => ({ id, name })) };
}
