import type { CategoryRow } from '../../../../catalog/categories/category.schemas.js';
import { append } from '../../append.js';
import { MAX_CATEGORIES, TOO_MANY_CATEGORIES } from '../../categories/entries.js';
import { placeOf } from '../../categories/match-entries.js';
import { NearMatches } from '../../categories/near-matches.js';
import type { StoredTree } from '../../categories/tree-changes.js';
import { quoteAll, type Findings } from '../../findings.js';
import type { FileProduct } from '../file-product.js';

/** Finds the categories at the paths that products name, and plans those that are absent. */
export class CategoryPaths {
  readonly created: CategoryRow[] = [];
  private readonly createdPaths: string[] = [];
  private firstLine = 0;
  /** Lowest id first. */
  private readonly byPlace = new Map<string, CategoryRow[]>();
  private readonly nearMatches: NearMatches;

  constructor(
    private readonly stored: StoredTree,
    private readonly findings: Findings,
  ) {
    for (const row of stored.rows.toSorted((a, b) => a.id - b.id)) {
      append(this.byPlace, placeOf(row.parentId, row.name), row);
    }
    this.nearMatches = new NearMatches(stored.rows, findings);
  }

  /** Of categories that share a path, those that the file names by id come first, then `current`. */
  idsOf(
    { line, categories = [], categoryIds: named = [] }: FileProduct,
    current: number[],
  ): number[] {
    const ids = categories.flatMap((names) => {
      const found = this.reach(names, line);
      if (found.length === 1) return found;
      const chosen = [named, current].map((wanted) => wanted.filter((id) => found.includes(id)));
      return chosen.find((each) => each.length > 0) ?? found.slice(0, 1);
    });
    const distinct = [...new Set(ids)];
    const areAllNamed = distinct.every((id) => named.includes(id));
    return areAllNamed ? distinct.sort((a, b) => named.indexOf(a) - named.indexOf(b)) : distinct;
  }

  warnOfCreated(): void {
    if (this.created.length === 0) return;
    this.findings.warn(this.firstLine, `New categories: ${quoteAll(this.createdPaths)}.`);
  }

  /** Every category at this path. */
  private reach(names: string[], line: number): number[] {
    let ids: (number | null)[] = [null];
    for (const [depth, name] of names.entries()) {
      const rows = ids.flatMap((parentId) => this.byPlace.get(placeOf(parentId, name)) ?? []);
      const exact = rows.filter((row) => row.name === name);
      ids = (exact.length > 0 ? exact : rows).map(({ id }) => id);
      if (ids.length === 0) ids = [this.create(names.slice(0, depth + 1), line)];
    }
    return ids as number[];
  }

  private create(names: string[], line: number): number {
    if (this.created.length === MAX_CATEGORIES) {
      throw this.findings.refusal(line, TOO_MANY_CATEGORIES);
    }
    const [parentId = null] = this.reach(names.slice(0, -1), line);
    const id = this.stored.firstUnusedId + this.created.length;
    const row = { id, name: names.at(-1)!, parentId, sort: 0, visible: true };
    const path = names.join(' > ');
    this.created.push(row);
    this.createdPaths.push(path);
    this.firstLine ||= line;
    append(this.byPlace, placeOf(parentId, row.name), row);
    this.nearMatches.check(row, line);
    this.findings.change({ line, action: 'create', item: path, to: row });
    return id;
  }
}
