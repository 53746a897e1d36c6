import { partialSort } from './partial-sort.js';

/** An order of integers: by two keys for each, which settle most comparisons without a call. */
export interface Order {
  keys: Float64Array | Int32Array;
  /** 1 for rising, -1 for falling. */
  sign: number;
  tieKeys: Float64Array;
  tieSign: number;
  /** For those whose keys are both equal, if there can be any. */
  breakTie?: (a: number, b: number) => number;
}

/**
 * The first `count` items in an order, less the first `skipped`. It sorts only those. It gathers
 * twice as many as it needs and keeps the better half, whose last item then turns most others away.
 */
export function firstOf(
  items: ArrayLike<number>,
  count: number,
  order: Order,
  skipped = 0,
): number[] {
  const { keys, sign, tieKeys, tieSign, breakTie } = order;
  const compare = (a: number, b: number): number =>
    sign * (keys[a]! - keys[b]!) ||
    tieSign * (tieKeys[a]! - tieKeys[b]!) ||
    (breakTie?.(a, b) ?? 0);
  if (items.length <= skipped || count === 0) return [];

  // Items are often nearly in order, or in its reverse. From the worse end, each would be gathered.
  const isBackwards = compare(items[0]!, items[items.length - 1]!) > 0;
  const best: number[] = [];
  let last = -1;
  let lastKey = Infinity;
  for (let at = 0; at < items.length; at++) {
    const item = items[isBackwards ? items.length - 1 - at : at]!;
    const key = sign * keys[item]!;
    if (key > lastKey || (key === lastKey && compare(item, last) > 0)) continue;
    if (best.push(item) < 2 * count) continue;
    partialSort(best, count - 1, count, compare);
    best.length = count;
    last = best[count - 1]!;
    lastKey = sign * keys[last]!;
  }
  partialSort(best, skipped, count, compare);
  return best.slice(skipped, count);
}
