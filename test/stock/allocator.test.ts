import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allocate, sellable } from '../../src/stock/locations/allocator.js';
import { addToLevel, levelAt, type StockedItem } from '../../src/stock/locations/levels.js';

const CODES = ['default', 'east', 'west'];

const demand = fc
  .record({
    inventoryPolicy: fc.constantFrom('deny', 'continue'),
    onHand: fc.array(fc.integer({ min: -2, max: 5 }), { minLength: 3, maxLength: 3 }),
    quantity: fc.integer({ min: 1, max: 8 }),
  })
  .map(({ inventoryPolicy, onHand, quantity }) => {
    const item: StockedItem = {
      sku: 'a',
      inventoryPolicy,
      onHand: 0,
      reserved: 0,
      retired: false,
      levels: [],
    };
    CODES.forEach((code, at) =>
      addToLevel(item, code, { onHand: onHand[at]!, reserved: 0, unshipped: 0 }),
    );
    return { item, quantity };
  });
const demands = fc.array(demand, { minLength: 1, maxLength: 3 });
const options = { seed: 15, numRuns: 2000 };

test('an order gets all that it asks for, where it may, and backorders only at the first', () => {
  const allowed = fc.shuffledSubarray(CODES, { minLength: 1 });
  fc.assert(
    fc.property(demands, allowed, fc.boolean(), (order, codes, split) => {
      const used = new Set<string>();
      for (const [at, supply] of allocate(order, codes, split).entries()) {
        const { item, quantity } = order[at]!;
        if ('available' in supply) {
          expect([item.inventoryPolicy, supply.available < quantity]).toEqual(['deny', true]);
          continue;
        }
        expect(supply.reduce((sum, each) => sum + each.quantity, 0)).toBe(quantity);
        for (const { location, quantity } of supply) {
          used.add(location);
          if (quantity <= levelAt(item, location).available) continue;
          expect([item.inventoryPolicy, !split || location === codes[0]]).toEqual([
            'continue',
            true,
          ]);
        }
      }
      expect(codes).toEqual(expect.arrayContaining([...used]));
      if (!split) expect(used.size).toBeLessThanOrEqual(1);
    }),
    options,
  );
});

test('what is said to be available is exactly what can be allocated', () => {
  fc.assert(
    fc.property(demand, (wanted) => {
      const [supply] = allocate([wanted], CODES, true);
      expect(Array.isArray(supply)).toBe(wanted.quantity <= sellable(wanted.item));
    }),
    options,
  );
});
