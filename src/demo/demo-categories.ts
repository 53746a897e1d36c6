import type { CategoryRow } from '../catalog/categories/category.schemas.js';

const TREE = {
  Kitchen: {
    'Coffee & Tea': ['Brewers', 'Kettles', 'Mugs', 'Beans & Leaves'],
    Cookware: ['Pans', 'Pots', 'Knives'],
  },
  Outdoors: {
    Camping: ['Tents', 'Sleeping Bags', 'Lighting'],
    Hiking: ['Backpacks', 'Bottles'],
  },
  Clothing: {
    Tops: ['T-Shirts', 'Sweaters', 'Jackets'],
    Accessories: ['Hats', 'Socks'],
  },
  Office: {
    Stationery: ['Notebooks', 'Pens'],
    Desk: ['Lamps', 'Keyboards'],
  },
  Gifts: {
    'Gift Ideas': ['Under 25', 'Gift Cards'],
    Seasonal: ['Winter Sale'],
  },
} as const;

type Tree = typeof TREE;
export type Leaf = { [Root in keyof Tree]: Tree[Root][keyof Tree[Root]] }[keyof Tree][number];

const HIDDEN = 'Seasonal';

/** The ids spell the path: 1 is Kitchen, 11 its first child, and 113 that one's third. */
function rowsUnder(parentId: number | null, branch: object): CategoryRow[] {
  const children = Array.isArray(branch)
    ? branch.map((name: string) => [name, []] as const)
    : Object.entries(branch as Record<string, object>);
  return children.flatMap(([name, below], index) => {
    const id = 10 * (parentId ?? 0) + index + 1;
    const row = { id, name, parentId, sort: 10 * (index + 1), visible: name !== HIDDEN };
    return [row, ...rowsUnder(id, below)];
  });
}

export const DEMO_CATEGORIES = rowsUnder(null, TREE);
