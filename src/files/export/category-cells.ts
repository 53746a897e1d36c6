import type { CategoryRow } from '../../catalog/categories/category.schemas.js';
import { MAX_DEPTH } from '../../catalog/categories/tree-rules.js';
import { pace } from '../pace.js';
import { exactCell } from '../reading/marks.js';
import { oneLine } from '../reading/text.js';
import * as cells from './cells.js';

/** Names the categories of products by their paths, which mean the same in another shop. */
export class CategoryCells {
  private readonly byId = new Map<number | null, CategoryRow>();
  /** Categories that have a sibling with the same name. */
  private readonly namesakes = new Set<CategoryRow>();

  static async of(categories: CategoryRow[]): Promise<CategoryCells> {
    const result = new CategoryCells();
    const places = new Map<string, CategoryRow>();
    for (const category of categories) {
      const place = `${category.parentId}/${oneLine(category.name).toLowerCase()}`;
      const sibling = places.get(place);
      if (sibling) result.namesakes.add(sibling).add(category);
      places.set(place, category);
      result.byId.set(category.id, category);
      await pace();
    }
    return result;
  }

  /** The ids are given only where a path alone could mean two categories. */
  forProduct(ids: number[]): { categories: string; categoryIds: string } {
    // Direct SQL may have left a link to a category that is gone.
    const known = ids.filter((id) => this.byId.has(id));
    const paths = known.map((id) => this.pathTo(id));
    const names = paths.map((path) => path.map(({ name }) => name));
    const arePlain = names.flat().every((name) => name === name.trim() && !name.includes('>'));
    const texts = names.map((path) => path.join(' > '));
    const needsIds = paths.flat().some((category) => this.namesakes.has(category));
    return {
      categories: (arePlain ? cells.joined(texts, ' | ', /\|/) : undefined) ?? exactCell(names),
      categoryIds: needsIds ? cells.code(known.join(' | ')) : '',
    };
  }

  private pathTo(id: number): CategoryRow[] {
    const path: CategoryRow[] = [];
    let step = this.byId.get(id);
    for (; step && path.length < MAX_DEPTH; step = this.byId.get(step.parentId)) path.unshift(step);
    return path;
  }
}
