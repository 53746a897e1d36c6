import { z } from 'zod';
import type { CategoryNode } from '../categories/category.schemas.js';

export const MENU_DEPTH = 3;

const thirdLevel = z.object({ catalog2Id: z.string(), id: z.string(), name: z.string() });
const secondLevel = z.object({
  catalog1Id: z.string(),
  catalog3List: z.array(thirdLevel),
  id: z.string(),
  name: z.string(),
});

/** The shape that the gulimall storefront reads: keyed by root id, and every id a string. */
export const menuSchema = z.record(z.string(), z.array(secondLevel)).meta({ id: 'Menu' });
export type Menu = z.output<typeof menuSchema>;

export function toMenu(roots: CategoryNode[]): Menu {
  return Object.fromEntries(roots.map((root) => [root.id, root.children.map(toSecondLevel)]));
}

function toSecondLevel(node: CategoryNode): z.output<typeof secondLevel> {
  return {
    catalog1Id: String(node.parentId),
    catalog3List: node.children.map(({ parentId, id, name }) => ({
      catalog2Id: String(parentId),
      id: String(id),
      name,
    })),
    id: String(node.id),
    name: node.name,
  };
}
