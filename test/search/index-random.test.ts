import { describe, expect, it } from 'vitest';
import { SearchIndex } from '../../src/search/index/index.js';
import { Oracle } from './oracle.js';
import { RandomCatalog } from './random-catalog.js';
import { setTree } from './set-tree.js';

function setUp(seed: number, size: number, categoryCount: number) {
  const random = new RandomCatalog(seed, categoryCount);
  const index = new SearchIndex();
  const oracle = new Oracle();
  const both = (change: (target: SearchIndex | Oracle) => unknown) => [index, oracle].map(change);
  const put = (product = random.product(1 + random.below(size))) => both((it) => it.put(product));
  const newTree = (rows = random.categories()) => {
    setTree(index, rows);
    oracle.setCategories(rows);
  };
  const someProduct = () => structuredClone(random.pick([...oracle.products.values()]));
  const someSkus = () => [1, 2, 3].flatMap(() => someProduct().variants.map(({ sku }) => sku));

  const edits = [
    () => put(),
    () => put({ ...someProduct(), name: random.words() }),
    () => put({ ...someProduct(), variants: [] }),
    () => put({ ...someProduct(), listed: random.oneIn(2), published: random.oneIn(2) }),
    (id = someProduct().id) => both((it) => it.remove(id)),
    (product = someProduct()) => {
      for (const variant of product.variants.reverse()) variant.price = random.price();
      put(product);
    },
    (inStock = random.oneIn(2)) =>
      someSkus().map((sku) => both((it) => it.setInStock(sku, inStock))),
    (prices = new Map(someSkus().map((sku) => [sku, random.price()]))) =>
      both((it) => it.setSalePrices(prices)),
    (skus = new Set(someSkus())) => both((it) => it.setWithheld(skus)),
    () => random.oneIn(4) && newTree(),
    () => random.oneIn(8) && newTree(oracle.categories.filter(() => !random.oneIn(12))),
  ];
  newTree();
  for (let id = 1; id <= size; id++) put(random.product(id));
  return { random, index, oracle, edit: () => random.pick<() => unknown>(edits)() };
}

describe.each([
  { seed: 1, size: 15, categories: 5, rounds: 300 },
  { seed: 2, size: 60, categories: 12, rounds: 200 },
  // Several pages of slots, and subtrees that are kept.
  { seed: 3, size: 600, categories: 150, rounds: 25 },
])(
  'a random catalog of $size products, while it is edited',
  ({ seed, size, categories, rounds }) => {
    it('gives the totals, pages, facets and corrections of a scan', () => {
      const { random, index, oracle, edit } = setUp(seed, size, categories);
      let found = 0;
      for (let round = 0; round < rounds; round++) {
        for (let count = 0; count < size / 20; count++) {
          if (oracle.products.size > 3) edit();
        }
        const root = { categoryIds: [1], sort: 'newest', offset: 0, limit: 5 } as const;
        for (const query of [random.query(), { ...root, categoryIds: [1] }]) {
          const result = index.search(query);
          expect(result, JSON.stringify(query)).toEqual(oracle.search(query));
          found += Number(query.sort !== 'newest' && result.total > 0);
        }
      }
      expect(found).toBeGreaterThan(rounds / 10);
    });

    it('gives the list pages of a scan, from cursor to cursor', () => {
      const { random, index, oracle, edit } = setUp(seed, size, categories);
      for (let round = 0; round < rounds; round++) {
        const request = random.listRequest();
        for (let page = 0; page < 3; page++) {
          const places = index.list(request);
          expect(places, JSON.stringify(request)).toEqual(oracle.list(request));
          request.after = places?.at(-1);
          if (oracle.products.size > 3) edit();
        }
      }
    });
  },
);

it('answers alike whatever the order of its changes', () => {
  const { random, index, oracle, edit } = setUp(4, 200, 12);
  for (let count = 0; count < 500; count++) edit();
  index.setSalePrices(new Map());
  index.setWithheld(new Set());
  const fresh = new SearchIndex();
  for (const product of [...oracle.products.values()].reverse()) fresh.put(product);
  setTree(fresh, oracle.categories.toReversed());

  for (let round = 0; round < 300; round++) {
    const query = random.query();
    expect(JSON.stringify(fresh.search(query))).toBe(JSON.stringify(index.search(query)));
  }
});

it('raises the revision of every list that a change alters', () => {
  const { index, edit } = setUp(5, 60, 8);
  const lists = () =>
    [undefined, 1, 2, 3, 4, 5, 6, 7, 8].map((categoryId) => ({
      revision: categoryId ? index.revisionOf(categoryId) : index.revision,
      pages: (['price', 'name'] as const).map((sort) =>
        index.list({ categoryId, sort, count: 100 }),
      ),
    }));
  let kept = 0;
  for (let round = 0; round < 200; round++) {
    const before = lists();
    edit();
    lists().forEach((list, at) => {
      if (list.revision !== before[at]!.revision) return;
      expect(list.pages).toEqual(before[at]!.pages);
      kept++;
    });
  }
  expect(kept).toBeGreaterThan(900);
});

it('answers from the old tree or the new one, as its revision says, between any two steps', () => {
  const { random, index, oracle } = setUp(8, 60, 40);
  const answers = { old: 0, new: 0 };
  for (let round = 0; round < 8; round++) {
    const { revision } = index;
    const rows = random.categories().filter(() => !random.oneIn(12));
    const steps = index.treeSteps(rows);
    while (!steps.next().done) {
      const tree = index.revision === revision ? 'old' : 'new';
      if (tree === 'new') oracle.setCategories(rows);
      answers[tree]++;
      const request = random.listRequest();
      expect(index.list(request)).toEqual(oracle.list(request));
      // Names change one by one, so this has no words, and compares no facet.
      const query = { ...random.query(), q: undefined, facets: 'all' as const };
      expect(index.search(query).items).toEqual(oracle.search(query).items);
    }
    oracle.setCategories(rows);
  }
  expect(Math.min(answers.old, answers.new)).toBeGreaterThan(20);
});

it('keeps its revision when it is given what it has', () => {
  const { index, oracle } = setUp(6, 30, 8);
  const { revision } = index;
  for (const product of oracle.products.values()) index.put(product);
  setTree(index, oracle.categories);
  expect(index.revision).toBe(revision);
});

it('keeps no word, label or slot of what is gone', () => {
  const { index, oracle, edit } = setUp(7, 100, 12);
  for (let count = 0; count < 1000; count++) edit();
  for (const id of oracle.products.keys()) index.remove(id);
  setTree(index, []);

  const { names, labels, products } = index['tables'];
  expect([names.vocabulary.size, labels.vocabulary.size]).toEqual([0, 0]);
  expect(labels['byFacet'].size).toBe(0);
  expect(products.limit).toBe(100);
});
