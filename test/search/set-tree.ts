import type { SearchIndex } from '../../src/search/index/index.js';
import type { IndexedCategory } from '../../src/search/index/types.js';

/** Takes all the steps at once. */
export function setTree(index: SearchIndex, rows: IndexedCategory[]): void {
  Array.from(index.treeSteps(rows));
}
