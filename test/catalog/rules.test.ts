import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findFaults, MAX_DEPTH } from '../../src/catalog/categories/tree-rules.js';
import { fold } from '../../src/catalog/products/fold.js';
import { fromStoredPrice, parsePrice, toStoredPrice } from '../../src/catalog/products/money.js';
import { productFields } from '../../src/catalog/products/product.schemas.js';
import { numberedSlug, slugify } from '../../src/catalog/products/slug.js';

const seeded = { seed: 6, numRuns: 300 };

describe('prices', () => {
  it.each([
    ['50', 'USD', '50.00'],
    ['007.5', 'EUR', '7.50'],
    ['1.2300', 'USD', '1.23'],
    ['1200.00', 'JPY', '1200'],
    ['1.5', 'KWD', '1.500'],
    ['990.50', 'HUF', '990.50'],
  ])('reads %s %s as %s', (text, currency, price) => {
    expect(parsePrice(text, currency)).toBe(price);
  });

  it.each(['', '-1', '1.001', '1e3', '1,50', ' 1', '1\n', '.5', '1.', '１', '100000000000'])(
    'refuses %j',
    (text) => expect(parsePrice(text, 'USD')).toBeUndefined(),
  );

  it('stores every price exactly', () => {
    const mills = fc.bigInt(0n, 10n ** 14n - 1n);
    const property = fc.property(mills, (amount) => {
      const price = `${amount / 1000n}.${String(amount % 1000n).padStart(3, '0')}`;
      expect(BigInt(toStoredPrice(price))).toBe(amount * 10n);
      expect(fromStoredPrice(toStoredPrice(price), 'KWD')).toBe(price);
    });
    fc.assert(property, seeded);
  });
});

describe('slugs and folding', () => {
  it.each([
    ["  Men's T-Shirt (XL) ", 'mens-t-shirt-xl'],
    ['龙井 绿茶', '龙井-绿茶'],
    ['Чайник', 'чайник'],
    ['हिंदी किताब', 'हिंदी-किताब'],
    ['🍵', 'product'],
  ])('makes %j into %s', (name, slug) => expect(slugify(name)).toBe(slug));

  it('makes a slug that the API accepts of any name', () => {
    const property = fc.property(fc.string({ unit: 'grapheme', size: 'large' }), (name) => {
      const slug = numberedSlug(slugify(name.repeat(3)), 100_000);
      expect(productFields.slug.parse(slug)).toBe(slug);
    });
    fc.assert(property, seeded);
  });

  it('folds both cases of a text alike', () => {
    for (const text of ['Straße', 'ẞ', 'İstanbul', 'οδός', 'Ёлка', 'ǅ', 'Ｔｅａ']) {
      expect(fold(text.toUpperCase())).toBe(fold(text.toLowerCase()));
    }
  });
});

describe('tree rules', () => {
  it('agrees with climbing from each category', () => {
    // Mostly the row before, so that long chains occur.
    const steps = fc.oneof(
      { arbitrary: fc.constant(-1), weight: 8 },
      fc.integer({ min: -9, max: 9 }),
    );
    const property = fc.property(fc.array(steps, { minLength: 12, maxLength: 30 }), (offsets) => {
      const rows = offsets.map((step, n) => ({ id: n + 1, parentId: n + 1 + step || null }));
      const parentOf = (id: number) => rows[id - 1]?.parentId;
      const expected = new Map();
      for (const { id, parentId } of rows) {
        const above = [parentId];
        while (above.at(-1) && above.length <= rows.length) above.push(parentOf(above.at(-1)!));
        if (above.includes(id)) expected.set(id, 'cycle');
        else if (parentId && !rows[parentId - 1]) expected.set(id, 'unknown_parent');
        else if (above[MAX_DEPTH] === null) expected.set(id, 'too_deep');
      }
      expect(findFaults(rows.toReversed())).toEqual(expected);
    });
    fc.assert(property, seeded);
  });
});
