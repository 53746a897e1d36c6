import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fold } from '../../src/catalog/products/fold.js';
import { toStoredPrice } from '../../src/catalog/products/money.js';
import {
  DEFAULT_FACET_LIMIT,
  MAX_FACETS,
  SearchIndex,
  type IndexedProduct,
  type IndexedVariant,
  type SearchQuery,
} from '../../src/search/index/index.js';
import { setTree } from './set-tree.js';

const variant = (sku: string, fields: Partial<IndexedVariant> = {}): IndexedVariant => ({
  sku,
  price: 100_000,
  compareAtPrice: null,
  options: {},
  inStock: true,
  ...fields,
});

const product = (id: number, fields: Partial<IndexedProduct>): IndexedProduct => ({
  id,
  slug: `p${id}`,
  name: 'Zz',
  vendor: null,
  image: null,
  currency: 'USD',
  published: true,
  listed: true,
  tags: [],
  categoryIds: [],
  attributes: {},
  variants: [variant(`Z${id}`)],
  ...fields,
});

/** Their ids count from 1. */
function indexOf(...products: (string | Partial<IndexedProduct>)[]) {
  const index = new SearchIndex();
  products.forEach((given, at) =>
    index.put(product(at + 1, typeof given === 'string' ? { name: given } : given)),
  );
  const search = (query: Partial<SearchQuery>) =>
    index.search({ sort: 'relevance', offset: 0, limit: 24, ...query });
  const ids = (query: string | Partial<SearchQuery>) =>
    search(typeof query === 'string' ? { q: query } : query).items.map(({ id }) => id);
  return { index, search, ids };
}

describe('folding', () => {
  it.each([
    ['men’s', "men's"],
    ['men´s', 'mens'],
    ['Łódź', 'lodz'],
    ['Søren', 'soren'],
    ['Đà Nẵng', 'da nang'],
    ['Ёлка', 'елка'],
    ['Œuvre Æble', 'oeuvre aeble'],
    ['Straße', 'STRASSE'],
    ['İZMİR ışık', 'izmir isik'],
    ['ΚΑΦΕΣ', 'καφές'],
    ['Gr.49', 'gr49'],
    ['T Shirt', 't-shirt'],
    ['T Shirt', 'tshirt'],
    ['T‑Shirt', 't-shirt'],
    ['Long Sleeve', 'long-sleeve'],
    ['Gore-Tex®', 'goretex'],
    ['1,5 l', '1.5 l'],
    ['½', '1/2'],
    ['1½', '1 1/2'],
    ['700×25c', '700x25c'],
    ['700 x 25', '700x25'],
    ['500 ml', '500ml'],
    ['iPhone 15', 'iphone15'],
    ['Gr. 49', 'gr49'],
    ['1,000', '1000'],
    ['Nike™', 'nike'],
    ['١٢٣', '123'],
    ['ＵＳＢ３', 'usb3'],
    ['ｶﾞﾗｽ', 'ガラス'],
    ['リンゴ', 'りんご'],
    ['한글'.normalize('NFD'), '한글'],
    ['أَحْمَد', 'احمد'],
    ['שָׁלוֹם', 'שלום'],
    ['soft\u00adware', 'software'],
  ])('%s and %s find each other, with no typo forgiven', (one, other) => {
    for (const [name, q] of [
      [one, other],
      [other, one],
    ] as const) {
      const result = indexOf(name, 'Qq').search({ q });
      expect(result.items.map(({ id }) => id)).toEqual([1]);
      expect(result.correctedQuery).toBeUndefined();
    }
  });

  it.each([
    ['мой', 'мои'],
    ['ガス', 'カス'],
    ['कुल', 'कल'],
    ['手机', 'shou'],
    ['ёлка', 'elka'],
    ['1.5 l', '15'],
    ['Pipe ½', '12'],
    ['C Primer', 'c++'],
    ['A Table', 'at'],
    ['Usbx Cable', 'usb-c'],
    ['100 Pins', '%'],
  ])('%s is not found by %s', (name, q) => {
    expect(indexOf(name).ids(q)).toEqual([]);
  });

  it.each([
    ['华为手机壳', '手机'],
    ['华为手机壳', '壳'],
    ['Keychain', 'ych'],
    ['Black and White', 'black & white'],
    ['100% Wool', '%'],
    ['C++ Primer', 'c++'],
    ['Mug 😀', '😀'],
  ])('%s is found by %s', (name, q) => {
    expect(indexOf(name, 'Qq').ids(q)).toEqual([1]);
  });

  it('lets a list find a name or a SKU by any piece of it', () => {
    const awkward = fc.constantFrom(..."a1.,/-' ´ßłёﬃ가ｶﾞ\u0301\u0640\u0345ŉǰ😀+");
    const unit = fc.oneof(awkward, awkward, fc.string({ unit: 'grapheme', maxLength: 1 }));
    const texts = fc.string({ unit, minLength: 1, maxLength: 8 });
    const property = fc.property(texts, fc.nat(4), fc.nat(8), (text, start, length) => {
      const q = [...fold(text)].slice(start, start + length + 1).join('');
      fc.pre(fold(q) === q);
      const { index } = indexOf(text, { variants: [variant(text)] });
      expect(index.list({ q, sort: 'id', count: 2 })).toEqual([{ id: 1 }, { id: 2 }]);
    });
    fc.assert(property, { seed: 13, numRuns: 1000 });
  });
});

describe('words', () => {
  it('are found in every field', () => {
    const { index, ids } = indexOf(
      'Walnut',
      { vendor: 'Walnut' },
      { tags: ['walnut'] },
      { variants: [variant('A-WALNUT')] },
      { variants: [variant('B', { options: { Wood: 'Walnut' } })] },
      { attributes: { Wood: ['Walnut'] } },
      { categoryIds: [1] },
      { categoryIds: [2] },
      { attributes: { Walnut: ['No'] } },
    );
    setTree(index, [
      { id: 1, parentId: null, name: 'Walnut', visible: true },
      { id: 2, parentId: null, name: 'Walnut', visible: false },
    ]);
    expect(ids('walnut')).toEqual([1, 2, 3, 4, 5, 6, 7]);
  });

  it('are found in the name of a category above the product’s own', () => {
    const { index, ids } = indexOf({ categoryIds: [2] }, { categoryIds: [3] });
    setTree(index, [
      { id: 1, parentId: null, name: 'Shoes', visible: true },
      { id: 2, parentId: 1, name: 'Running', visible: true },
      { id: 3, parentId: 1, name: 'Running', visible: false },
    ]);
    expect([ids('running shoes'), ids('sheos')]).toEqual([[1], [1]]);
  });

  it('rank by the name, then a word’s start, then a whole word, then id', () => {
    const { ids } = indexOf(
      { tags: ['flight'] },
      'Taillight',
      { tags: ['lights'] },
      { tags: ['light'] },
      'Lightweight Frame',
      'Rear Light',
      'Light',
    );
    expect(ids('light')).toEqual([6, 7, 5, 2, 4, 3, 1]);
  });

  it('rank a Chinese name first, wherever in it they are', () => {
    expect(indexOf({ tags: ['手机'] }, '华为手机壳', '手机').ids('手机')).toEqual([2, 3, 1]);
  });
});

describe('typos', () => {
  const shop = indexOf('Helmets', 'Road Helmet', 'Waterproof Lamp', { vendor: 'Shimano' });

  it.each([
    ['helmt', 'helmet', [2, 1]],
    ['hlemet', 'helmet', [2, 1]],
    ['Road xelmet', 'Road helmet', [2]],
    ['shimmano', 'shimano', [4]],
    ['wtaerprof', 'waterproof', [3]],
  ])('%s is taken for %s', (q, correctedQuery, ids) => {
    expect(shop.search({ q })).toMatchObject({ correctedQuery, items: ids.map((id) => ({ id })) });
  });

  it.each(['lmap', 'hlemte', 'wtaerprf', 'wtaerprfoo1x'])('%s is too far off', (q) => {
    expect(shop.search({ q })).toEqual({ total: 0, items: [], facets: {} });
  });

  it.each([
    ['t-shirts', 'T Shirt'],
    ['long-sleve', 'Long Sleeve'],
    ['rayban', 'Ray Ban'],
    ['usbc', 'USB C'],
  ])('%s is taken for the words of %s', (q, name) => {
    expect(indexOf(name).search({ q })).toMatchObject({ total: 1, correctedQuery: fold(name) });
  });

  it('rank one typo before two', () => {
    expect(indexOf('Waterproef', { tags: ['waterproof'] }).ids('waterpruof')).toEqual([2, 1]);
  });

  it('are not forgiven in a word that matches, even if only beyond the filters or other words', () => {
    const { ids } = indexOf(
      { name: 'Paddle', vendor: 'A' },
      { name: 'Leather Saddle', vendor: 'B' },
    );
    expect(ids({ q: 'paddle', filters: { vendor: ['B'] } })).toEqual([]);
    expect(ids('leather paddle')).toEqual([]);
  });

  it('give away nothing of products that the public cannot search', () => {
    const { search } = indexOf(
      { name: 'Paddle', published: false },
      { name: 'Secret', listed: false },
      'Saddle',
    );
    expect(search({ q: 'paddle' })).toMatchObject({ total: 1, correctedQuery: 'saddle' });
    expect(search({ q: 'secrte' })).toEqual({ total: 0, items: [], facets: {} });
  });
});

describe('conditions on variants', () => {
  const shirt = () =>
    indexOf({
      variants: [
        variant('SR', { options: { Size: 'S', Color: 'Red' }, price: 100_000, inStock: false }),
        variant('LB', { options: { Size: 'L', Color: 'Blue' }, price: 300_000 }),
      ],
    });
  const small = { 'option.Size': ['S'] };

  it('do not find a small red and a large blue variant by small and blue', () => {
    const { ids } = shirt();
    expect(ids({ filters: { ...small, 'option.Color': ['Red'] } })).toEqual([1]);
    expect(ids({ filters: { ...small, 'option.Color': ['Blue'] } })).toEqual([]);
    expect(ids({ filters: small, minPrice: 200_000 })).toEqual([]);
    expect(ids({ minPrice: 150_000, maxPrice: 250_000 })).toEqual([]);
  });

  it('do not call a size in stock that has sold out', () => {
    const { index, search } = shirt();
    const query = { filters: small, inStock: true, facets: ['option.Size'] };
    expect(search(query)).toMatchObject({ total: 0, facets: { 'option.Size': [{ value: 'L' }] } });
    expect(index.setInStock('SR', true)).toBe(true);
    expect(search(query).total).toBe(1);
  });

  it('follow the stock of one variant among thousands', () => {
    const variants = Array.from({ length: 2048 }, (_, n) =>
      variant(`É${n}`, { options: { N: `${n}` } }),
    );
    const { index, search } = indexOf({ variants });
    expect([index.setInStock('É2047', false), index.setInStock('É2048', false)]).toEqual([
      true,
      false,
    ]);
    expect(search({ inStock: false, facets: ['option.N'] }).facets).toEqual({
      'option.N': [{ value: '2047', count: 1 }],
    });
  });

  it('go by the sale price while there is one', () => {
    const { index, search } = shirt();
    index.setSalePrices(new Map([['LB', 50_000]]));
    expect(search({ onSale: true, maxPrice: 50_000 }).items).toMatchObject([
      { minPrice: '5.00', maxPrice: '10.00', compareAtPrice: '30.00' },
    ]);
    expect(search({ onSale: true, filters: small }).total).toBe(0);
    index.setSalePrices(new Map());
    expect(search({ onSale: true }).total).toBe(0);
  });

  it.each([
    ['CLF', '99999999999.9999', '99999999999.9998'],
    ['KWD', '1.251', '1.250'],
    ['JPY', '1', '0'],
  ])('tell the nearest prices in %s apart', (currency, high, low) => {
    const priced = (price: string) => ({
      currency,
      variants: [variant(price, { price: toStoredPrice(price) })],
    });
    const { search, ids } = indexOf(priced(high), priced(low));
    expect(ids({ minPrice: toStoredPrice(high) })).toEqual([1]);
    expect(ids({ sort: 'price' })).toEqual([2, 1]);
    expect(search({ facets: ['price'] }).facets).toEqual({ price: { min: low, max: high } });
  });
});

describe('facets', () => {
  const names = Array.from({ length: 300 }, (_, at) => String(999 - at));

  it('give the most frequent values, and equal counts by value', () => {
    const { search } = indexOf({ tags: names }, { tags: ['999'] });
    const rest = names.toSorted().slice(0, DEFAULT_FACET_LIMIT - 1);
    expect(search({ facets: ['tag'] }).facets.tag).toEqual([
      { value: '999', count: 2 },
      ...rest.map((value) => ({ value, count: 1 })),
    ]);
  });

  it('give a chosen value, and the children of a chosen category, however rare', () => {
    const common = { vendor: 'Common', categoryIds: [1] };
    const { index, search } = indexOf(common, common, { vendor: 'Rare', categoryIds: [4] });
    const parents = [null, null, 2, 3];
    setTree(
      index,
      parents.map((parentId, at) => ({ id: at + 1, parentId, name: 'C', visible: true })),
    );
    const values = (facet: string, query: object) =>
      (search({ ...query, facets: [facet], facetLimit: 1 }).facets[facet] as any[]).map(
        ({ value }) => value,
      );
    expect(values('vendor', {})).toEqual(['Common']);
    expect(values('vendor', { filters: { vendor: ['Rare'] } })).toEqual(['Common', 'Rare']);
    expect(values('category', { categoryIds: [2] })).toEqual([1, 2, 3]);
  });

  it('are bounded in number under `all`', () => {
    const attributes = Object.fromEntries(names.map((name) => [name, ['x']]));
    const { facets } = indexOf({ attributes }, { attributes: { 999: ['y'] } }).search({
      facets: 'all',
    });
    expect(Object.keys(facets)).toHaveLength(MAX_FACETS);
    expect(Object.keys(facets).slice(4, 6)).toEqual(['attribute.999', 'attribute.700']);
  });
});

it('ends on a tree in which SQL has made a cycle', () => {
  const { index } = indexOf({ categoryIds: [2] });
  setTree(
    index,
    [1, 2].map((id) => ({ id, parentId: 3 - id, name: 'Loop', visible: true })),
  );
  expect(index.list({ categoryId: 1, sort: 'id', count: 5 })).toBeNull();
  expect(index.list({ sort: 'id', count: 5 })).toEqual([{ id: 1 }]);
});

it('keeps the products of a large subtree current', () => {
  const { index, ids } = indexOf({ categoryIds: [50] }, { categoryIds: [60] });
  const tree = Array.from({ length: 100 }, (_, at) => ({
    id: at + 1,
    parentId: at > 0 ? 1 : null,
    name: 'C',
    visible: true,
  }));
  setTree(index, tree);
  expect(ids({ categoryIds: [1] })).toEqual([1, 2]);
  index.put(product(1, {}));
  index.put(product(3, { categoryIds: [70] }));
  expect(ids({ categoryIds: [1] })).toEqual([2, 3]);
  setTree(
    index,
    tree.map((row) => ({ ...row, visible: row.id !== 60 })),
  );
  expect(ids({ categoryIds: [1] })).toEqual([3]);
});

it('leaves a list to SQL rather than check every product', () => {
  const { index } = indexOf(...Array<string>(6000).fill('a-b'), 'a-a-a');
  expect(index.list({ q: '-a-', sort: 'id', count: 25 })).toBeUndefined();
  expect(index.list({ q: '-a-', sort: 'id', count: 25, after: { id: 5000 } })).toEqual([
    { id: 6001 },
  ]);
});

it('counts a label that most products have, and again when few have it', () => {
  const { index, search } = indexOf(...Array.from({ length: 2000 }, () => ({ tags: ['a'] })));
  const query = { filters: { tag: ['a'] }, facets: ['tag'], limit: 1 };
  for (let id = 1; id < 2000; id++) {
    index.remove(id);
    if (id % 20 !== 19) continue;
    const count = 2000 - id;
    expect(search(query)).toMatchObject({
      total: count,
      items: [{ id: id + 1 }],
      facets: { tag: [{ count }] },
    });
  }
});
