export const MAX_DEPTH = 10;

export type Fault = 'cycle' | 'unknown_parent' | 'too_deep';

interface Link {
  id: number;
  parentId: number | null;
}

/**
 * Finds what keeps these rows from being a tree, in linear time. It names the culprits (each member
 * of a cycle, the first level that is too deep) and not what hangs below them.
 */
export function findFaults(rows: Iterable<Link>): Map<number, Fault> {
  const parents = new Map<number, number | null>();
  for (const { id, parentId } of rows) parents.set(id, parentId);
  const faults = new Map<number, Fault>();
  // NaN for a row that no root leads to.
  const depths = new Map<number | null, number>([[null, 0]]);

  for (const start of parents.keys()) {
    const climbed = new Set<number>();
    let top: number | null = start;
    while (top !== null && parents.has(top) && !depths.has(top) && !climbed.has(top)) {
      climbed.add(top);
      top = parents.get(top) ?? null;
    }
    const downwards = [...climbed].reverse();
    if (top !== null && climbed.has(top)) {
      for (const id of downwards.slice(0, downwards.indexOf(top) + 1)) faults.set(id, 'cycle');
    } else if (top !== null && !parents.has(top)) {
      faults.set(downwards[0]!, 'unknown_parent');
    }
    let depth = depths.get(top) ?? NaN;
    for (const id of downwards) {
      depths.set(id, ++depth);
      if (depth === MAX_DEPTH + 1) faults.set(id, 'too_deep');
    }
  }
  return faults;
}
