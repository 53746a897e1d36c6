import type { CategoryRow } from '../../../catalog/categories/category.schemas.js';
import { append } from '../append.js';
import type { Entry } from './entries.js';

/**
 * Gives every entry an id: its own, that of the category at its path, or a new one. No category is
 * matched twice, so siblings with one name stay apart, import after import.
 */
export function matchEntries(
  entries: Entry[],
  existing: CategoryRow[],
  firstUnusedId: number,
): Map<Entry, number> {
  const ids = new Map<Entry, number>();
  let nextId = firstUnusedId;
  for (const entry of entries) {
    if (entry.id === undefined) continue;
    ids.set(entry, entry.id);
    nextId = Math.max(nextId, entry.id + 1);
  }

  const claimed = new Set(ids.values());
  // Highest id first, so that `pop` gives the lowest.
  const unclaimed = new Map<string, number[]>();
  for (const { id, parentId, name } of existing.toSorted((a, b) => b.id - a.id)) {
    if (claimed.has(id)) continue;
    append(unclaimed, placeOf(parentId, name), id);
  }

  for (const start of entries) {
    // A set, because the file may hold a cycle. That is reported later.
    const unmatched = new Set<Entry>();
    let entry: Entry['parent'] = start;
    while (isEntry(entry) && !ids.has(entry) && !unmatched.has(entry)) {
      unmatched.add(entry);
      entry = entry.parent;
    }
    for (const step of [...unmatched].reverse()) {
      const place = placeOf(parentIdOf(step, ids), step.name);
      ids.set(step, unclaimed.get(place)?.pop() ?? nextId++);
    }
  }
  return ids;
}

export function parentIdOf({ parent }: Entry, ids: Map<Entry, number>): number | null {
  return isEntry(parent) ? (ids.get(parent) ?? NaN) : parent;
}

const isEntry = (parent: Entry['parent']): parent is Entry => parent instanceof Object;

/** Equal for siblings with one name. */
export const placeOf = (parentId: number | null, name: string): string =>
  `${parentId}/${name.normalize()}`;
