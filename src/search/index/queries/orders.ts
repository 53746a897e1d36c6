import type { Column } from '../collections/column.js';
import type { Order } from '../collections/first-of.js';
import type { PackedTexts } from '../collections/packed-lists.js';
import type { Products } from '../tables/products.js';
import type { ListRequest } from '../types.js';

/** Ties go by id: rising, but falling where the keys do. */
export function byKeys(ids: Float64Array, keys: Order['keys'], sign = 1): Order {
  return { keys, sign, tieKeys: ids, tieSign: sign };
}

export function orderOf(products: Products, sort: ListRequest['sort'], prices: Column): Order {
  const ids = products.ids.values;
  switch (sort) {
    case 'id':
      return byKeys(ids, ids);
    case 'newest':
      return byKeys(ids, ids, -1);
    case 'price':
      return byKeys(ids, prices.values);
    case '-price':
      return byKeys(ids, prices.values, -1);
    case 'name': {
      const { nameKeys: keys, namePrefixes } = products;
      const breakTie = (a: number, b: number): number =>
        compareName(keys, a, keys.values(b), keys.start(b), keys.end(b)) || ids[a]! - ids[b]!;
      return { ...byKeys(namePrefixes.values, namePrefixes.values), breakTie };
    }
  }
}

/** By bytes, as the databases do. For so few, a loop is faster than `Buffer.compare`. */
export function compareName(
  keys: PackedTexts,
  slot: number,
  other: Buffer,
  otherStart: number,
  otherEnd: number,
): number {
  const bytes = keys.values(slot);
  const end = keys.end(slot);
  let at = keys.start(slot);
  let otherAt = otherStart;
  for (; at < end && otherAt < otherEnd; at++, otherAt++) {
    if (bytes[at] !== other[otherAt]) return bytes[at]! - other[otherAt]!;
  }
  return end - at - (otherEnd - otherAt);
}
