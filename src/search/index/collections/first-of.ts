/** An order of integers: by a key for each, which settles most comparisons without a call. */
export interface Order {
  keys: Float64Array;
  /** 1 for rising, -1 for falling. It applies to the keys alone. */
  sign: number;
  breakTie: (a: number, b: number) => number;
}

/**
 * The first `count` items in an order, without sorting them all. It gathers twice as many as it
 * needs, sorts them and keeps the better half, whose last item then turns most of the rest away.
 */
export function firstOf(items: Int32Array, count: number, order: Order): number[] {
  const { keys, sign, breakTie } = order;
  const compare = (a: number, b: number): number => sign * (keys[a]! - keys[b]!) || breakTie(a, b);
  if (items.length === 0 || count === 0) return [];

  // Items are often nearly in order, or in its reverse. From the worse end, each would be gathered.
  const isBackwards = compare(items[0]!, items[items.length - 1]!) > 0;
  const best: number[] = [];
  let last = -1;
  let lastKey = Infinity;
  for (let at = 0; at < items.length; at++) {
    const item = items[isBackwards ? items.length - 1 - at : at]!;
    const key = sign * keys[item]!;
    if (key > lastKey || (key === lastKey && breakTie(item, last) > 0)) continue;
    if (best.push(item) < 2 * count) continue;
    best.sort(compare).length = count;
    last = best[count - 1]!;
    lastKey = sign * keys[last]!;
  }
  return best.sort(compare).slice(0, count);
}
