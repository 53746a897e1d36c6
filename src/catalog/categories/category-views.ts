import type { EntityManager } from 'typeorm';
import type { Audience } from '../audience.js';
import { findCategories, findLineage } from './category-store.js';
import type { Category, CategoryNode, CategoryRow } from './category.schemas.js';

/**
 * The first levels of the tree, from one SELECT. It grows from the roots, so it never meets a cycle
 * or an orphan that direct SQL has left.
 */
export async function findTree(
  db: EntityManager,
  depth: number,
  audience: Audience,
): Promise<CategoryNode[]> {
  const childrenOf = new Map<number | null, CategoryRow[]>();
  for (const row of await findCategories(db)) {
    if (audience === 'public' && !row.visible) continue;
    if (!childrenOf.has(row.parentId)) childrenOf.set(row.parentId, []);
    childrenOf.get(row.parentId)!.push(row);
  }
  const nodesUnder = (parentId: number | null, levels: number): CategoryNode[] =>
    (childrenOf.get(parentId) ?? []).map(({ visible, ...node }) => ({
      ...node,
      ...(audience === 'admin' && { visible }),
      children: levels > 1 ? nodesUnder(node.id, levels - 1) : [],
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
