import quickselect from 'quickselect';

/** An order of integers: by a key for each, which settles most comparisons without a call. */
export interface Order {
  keys: Float64Array | Int32Array;
  /** 1 for rising, -1 for falling. It applies to the keys alone. */
  sign: number;
  breakTie: (a: number, b: number) => number;
  /** If ties simply go by these further keys, with the same sign. */
  tieKeys?: Float64Array;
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
  const { keys, sign, breakTie, tieKeys } = order;
  const compare = (a: number, b: number): number => sign * (keys[a]! - keys[b]!) || breakTie(a, b);
  if (items.length <= skipped || count === 0) return [];

  // Items are often nearly in order, or in its reverse. From the worse end, each would be gathered.
  const isBackwards = compare(items[0]!, items[items.length - 1]!) > 0;
  const best: number[] = [];
  const splitAt = (place: number): void => quickselect(best, place, 0, best.length - 1, compare);
  let last = -1;
  let lastKey = Infinity;
  for (let at = 0; at < items.length; at++) {
    const item = items[isBackwards ? items.length - 1 - at : at]!;
    const key = sign * keys[item]!;
    if (key > lastKey) continue;
    if (key === lastKey) {
      const tie = tieKeys ? sign * (tieKeys[item]! - tieKeys[last]!) : breakTie(item, last);
      if (tie > 0) continue;
    }
    if (best.push(item) < 2 * count) continue;
    splitAt(count - 1);
    best.length = count;
    last = best[count - 1]!;
    lastKey = sign * keys[last]!;
  }
  if (best.length > count) {
    splitAt(count - 1);
    best.length = count;
  }
  if (skipped > 0) splitAt(skipped);
  return best.slice(skipped).sort(compare);
}
