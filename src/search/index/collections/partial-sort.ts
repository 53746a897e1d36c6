type Compare = (a: number, b: number) => number;

const LONGEST_INSERTION_SORT = 8;

/**
 * Puts the right items in the places from `start` up to `end`, with the lesser before them and the
 * greater after. It is a quicksort that skips the other parts. Unlike `Array.sort`, it lets the
 * compiler inline `compare`. No two items may compare as equal.
 */
export function partialSort(items: number[], start: number, end: number, compare: Compare): void {
  const parts = [0, items.length - 1];
  while (parts.length > 0) {
    const last = parts.pop()!;
    const first = parts.pop()!;
    if (last < start || first >= end) continue;
    if (last - first < LONGEST_INSERTION_SORT) {
      insertionSort(items, first, last, compare);
    } else {
      const middle = partition(items, first, last, compare);
      parts.push(first, middle - 1, middle + 1, last);
    }
  }
}

/** Returns the place of the pivot. That is random, so that no catalog makes the sort quadratic. */
function partition(items: number[], first: number, last: number, compare: Compare): number {
  const chosen = first + Math.floor(Math.random() * (last - first));
  const pivot = items[chosen]!;
  items[chosen] = items[last]!;
  let middle = first;
  for (let at = first; at < last; at++) {
    const item = items[at]!;
    items[at] = items[middle]!;
    items[middle] = item;
    middle += Number(compare(item, pivot) < 0);
  }
  items[last] = items[middle]!;
  items[middle] = pivot;
  return middle;
}

function insertionSort(items: number[], first: number, last: number, compare: Compare): void {
  for (let next = first + 1; next <= last; next++) {
    const item = items[next]!;
    let at = next;
    for (; at > first && compare(items[at - 1]!, item) > 0; at--) items[at] = items[at - 1]!;
    items[at] = item;
  }
}
