import { fromStoredPrice } from '../../../catalog/products/money.js';
import type { Tables } from '../tables/tables.js';
import type { PriceRange } from '../types.js';
import type { Selection } from './selection.js';

/** Of the variants that pass. Each end is written in the currency of the oldest product there. */
export function priceRangeOf(tables: Tables, { slots, variants }: Selection): PriceRange {
  const { prices, lowestPrices, highestPrices } = tables.variants;
  const ids = tables.products.ids.values;
  let [min, minSlot, max, maxSlot] = [Infinity, -1, -Infinity, -1];
  for (let each = 0; each < slots.length; each++) {
    const slot = slots[each]!;
    if (lowestPrices.values[slot]! > min && highestPrices.values[slot]! < max) continue;
    for (let at = 0, count = variants.find(slot); at < count; at++) {
      const price = prices.values(slot)[prices.start(slot) + variants.positions[at]!]!;
      if (price < min || (price === min && ids[slot]! < ids[minSlot]!)) {
        min = price;
        minSlot = slot;
      }
      if (price > max || (price === max && ids[slot]! < ids[maxSlot]!)) {
        max = price;
        maxSlot = slot;
      }
    }
  }
  if (minSlot < 0) return { min: null, max: null };
  return {
    min: fromStoredPrice(min, tables.products.headingOf(minSlot).currency),
    max: fromStoredPrice(max, tables.products.headingOf(maxSlot).currency),
  };
}
