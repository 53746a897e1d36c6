import type { CatalogEvent } from '../catalog-editor.js';

export function categoryEvents(
  change: 'created' | 'updated' | 'deleted',
  categories: Iterable<{ id: number }>,
): CatalogEvent[] {
  return Array.from(categories, ({ id }) => ({ type: `category.${change}`, data: { id } }));
}
