import type { CategoryRow } from '../../../catalog/categories/category.schemas.js';
import { fold } from '../../../catalog/products/fold.js';
import { quote, type Findings } from '../findings.js';

const keyOf = ({ parentId, name }: CategoryRow): string =>
  `${parentId}/${fold(name).replace(/\s/g, '')}`;

/** Warns of a new category that differs from a sibling only in letter case, accents or spaces. */
export class NearMatches {
  private readonly names = new Map<string, string>();

  constructor(
    existing: Iterable<CategoryRow>,
    private readonly findings: Findings,
  ) {
    for (const row of existing) this.names.set(keyOf(row), row.name);
  }

  check(created: CategoryRow, line: number): void {
    const sibling = this.names.get(keyOf(created));
    if (sibling === undefined) {
      this.names.set(keyOf(created), created.name);
    } else if (sibling !== created.name) {
      const message = `The category ${quote(created.name)} is created beside ${quote(sibling)}, which is nearly the same.`;
      this.findings.warn(line, message);
    }
  }
}
