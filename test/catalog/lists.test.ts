import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { describeShop } from '../support/shop.js';
import { get, namesOf, seed } from './support.js';

const BY_INDEX_AND_BY_SQL = ['/products', '/admin/products'];
const bytes = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));
const range = (first: number, count: number) => [...Array(count).keys()].map((n) => first + n);

// Root 1 holds 2 and the hidden 3, which hold 10-39 and 40-44. 4 is empty. 5 holds 1000-1699.
const categories = [
  ...[1, 4, 5].map((id) => ({ id })),
  { id: 2, parentId: 1 },
  { id: 3, parentId: 1, visible: false },
  ...range(10, 35).map((id) => ({ id, parentId: id < 40 ? 2 : 3 })),
  ...range(1000, 700).map((id) => ({ id, parentId: 5 })),
];

// Few names and prices, so that pages end inside ties. U+FA0E and the emoji swap places in UTF-16.
const NAMES = {
  apple: 'apple',
  Apple: 'apple',
  Éclair: 'eclair',
  Zoo: 'zoo',
  茶: '茶',
  﨎: '﨎',
  '🍵': '🍵',
};
const samples = fc.sample(
  fc.record({
    name: fc.constantFrom(...Object.keys(NAMES)),
    prices: fc.array(fc.constantFrom('0', '9.5', '10', '100'), { minLength: 1, maxLength: 2 }),
    categoryIds: fc.uniqueArray(fc.constantFrom(1, 2, ...range(10, 35)), { maxLength: 3 }),
    draft: fc.constantFrom(false, false, false, true),
  }),
  { seed: 6, numRuns: 90 },
);
const model = samples.map((sample, index) => ({
  ...sample,
  id: index + 1,
  price: Math.min(...sample.prices.map(Number)),
}));
type Modelled = (typeof model)[number];

const ORDERS: Record<string, (a: Modelled, b: Modelled) => number> = {
  id: (a, b) => a.id - b.id,
  newest: (a, b) => b.id - a.id,
  price: (a, b) => a.price - b.price || a.id - b.id,
  '-price': (a, b) => b.price - a.price || b.id - a.id,
  name: (a, b) => bytes((NAMES as any)[a.name], (NAMES as any)[b.name]) || a.id - b.id,
};

describeShop('product lists', (shop) => {
  async function walk(path: string, query: { limit: number; [name: string]: unknown }) {
    const ids: number[] = [];
    for (let cursor; cursor !== null;) {
      const page: any = await get(shop, path, { ...query, cursor });
      ids.push(...page.items.map(({ id }: any) => id));
      cursor = page.nextCursor;
      if (cursor) expect(page.items).toHaveLength(query.limit);
    }
    return ids;
  }

  beforeAll(() => {
    const products = model.map(({ id, name, prices, categoryIds, draft }) => ({
      name,
      vendor: id % 2 ? 'Odd' : 'Even',
      categoryIds,
      published: !draft,
      variants: prices.map((price, n) => ({ sku: `${id}/${n}`, price })),
    }));
    return seed(shop, categories, products);
  });

  it.each(Object.keys(ORDERS))('pages by %s through each product once', async (sort) => {
    const expected = (keep: (product: Modelled) => boolean) =>
      model
        .filter(keep)
        .sort(ORDERS[sort])
        .map(({ id }) => id);
    const isShown = (p: Modelled) => !p.draft && p.categoryIds.some((id) => id < 40);

    expect(await walk('/products', { sort, limit: 25 })).toEqual(expected((p) => !p.draft));
    expect(await walk('/products', { sort, limit: 7, categoryId: 1 })).toEqual(expected(isShown));
    expect(await walk('/products', { sort, limit: 9, categoryId: 1, q: 'odd' })).toEqual(
      expected((p) => isShown(p) && p.id % 2 === 1),
    );
    expect(await walk('/admin/products', { sort, limit: 30, categoryId: 1 })).toEqual(
      expected((p) => p.categoryIds.length > 0),
    );
  });

  it('tells an empty category from a hidden or unknown one', async () => {
    const empty = await get(shop, '/products', { categoryId: 4 });
    expect(empty).toEqual({ items: [], nextCursor: null });
    for (const categoryId of [0, 3, 40, 999]) {
      const { body } = await shop.anyone.get('/products').query({ categoryId }).expect(404);
      expect(body.code).toBe('category_not_found');
    }
    await shop.admin.get('/admin/products?categoryId=3').expect(200);
  });

  it('follows a category that moves, or is shown again', async () => {
    const count = async () => (await walk('/products', { categoryId: 4, limit: 200 })).length;
    await shop.admin.patch('/categories/3').send({ parentId: 4 }).expect(200);
    expect(await count()).toBe(0);
    await shop.admin.patch('/categories/3').send({ visible: true }).expect(200);
    const moved = model.filter((p) => !p.draft && p.categoryIds.some((id) => id >= 40));
    expect(await count()).toBe(moved.length);
  });

  it('refuses a bad query, and a cursor of another order', async () => {
    const { nextCursor } = await get(shop, '/products', { sort: 'price', limit: 1 });
    const queries = [
      { cursor: nextCursor, sort: '-price' },
      { cursor: 'nonsense' },
      { sort: 'cheapest' },
      { limit: 201 },
      { categoryId: '1 OR 1' },
      { q: range(1, 33).join(' ') },
      { q: 'a\0b' },
    ];
    for (const query of queries) {
      const { body } = await shop.anyone.get('/products').query(query).expect(400);
      expect(body.errors[0].field).toBe(Object.keys(query)[0]);
    }
  });

  it('merges more categories than one statement can hold', async () => {
    const priceOf = (id: number) => (id * 37) % 701;
    const leaves = range(1000, 700);
    const products = leaves.map((id) => ({
      name: `Leaf ${id}`,
      categoryIds: [id],
      variants: [{ sku: `leaf${id}`, price: `${priceOf(id)}` }],
    }));
    await seed(shop, [], products);
    const cheapest = leaves.sort((a, b) => priceOf(a) - priceOf(b)).slice(0, 50);
    for (const path of BY_INDEX_AND_BY_SQL) {
      const { items } = await get(shop, path, { categoryId: 5, sort: 'price' });
      expect(namesOf(items)).toEqual(cheapest.map((id) => `Leaf ${id}`));
    }
  });

  it.each(['price', '-price', 'name'])('finds matches that lie far apart, by %s', async (sort) => {
    const query = { q: 'leaf 99', sort };
    const walked = await walk('/products', { ...query, limit: 200 });
    expect(walked).toHaveLength(7);
    for (const path of BY_INDEX_AND_BY_SQL) {
      expect(await walk(path, { ...query, limit: 2 })).toEqual(walked);
    }
  });

  describe('search', () => {
    const [tea, shirt, towel, boots] = [
      '西湖龙井绿茶',
      '100% Cotton Tee',
      '1000 Towel',
      'Große Stiefel',
    ];

    beforeAll(() => {
      const product = (name: string, sku: string, fields = {}) => {
        return { name, variants: [{ sku, price: '1' }], ...fields };
      };
      return seed(
        shop,
        [],
        [
          product(tea, 'CHA-1', { tags: ['春茶', 'Чай'], slug: 'longjing' }),
          product(shirt, 'tee_m', { vendor: 'Café Ltd!', description: 'hidden' }),
          product(towel, 'teexm', { tags: ['cotton', 'a\\b'] }),
          product(boots, 'B-1', { vendor: 'ΟΔΟΣ' }),
        ],
      );
    });

    it.each([
      [{ q: 'COTTON' }, [shirt, towel]],
      [{ q: ' ltd  cotton ' }, [shirt]],
      [{ q: 'cotton stiefel' }, []],
      [{ q: '龙井' }, [tea]],
      [{ q: '绿茶　春茶' }, [tea]],
      [{ q: 'ｃｈａ-1' }, [tea]],
      [{ q: 'чАЙ' }, [tea]],
      [{ q: 'CAFÉ' }, [shirt]],
      [{ q: 'cafe' }, [shirt]],
      [{ q: 'GROSSE οδος' }, [boots]],
      [{ q: '%' }, [shirt]],
      [{ q: 'tee_m' }, [shirt]],
      [{ q: '!' }, [shirt]],
      [{ q: '\\' }, [towel]],
      [{ q: "' OR ''='" }, []],
      [{ q: 'hidden' }, []],
      [{ sku: 'CHA-1' }, [tea]],
      [{ sku: 'cha-1' }, []],
      [{ sku: ['B-1', 'tee_m'] }, [shirt, boots]],
      [{ slug: 'longjing' }, [tea]],
      [{ slug: 'longjing', sku: 'B-1' }, []],
    ])('for %j finds %j', async (query, names) => {
      for (const path of BY_INDEX_AND_BY_SQL) {
        expect(namesOf((await get(shop, path, query)).items)).toEqual(names);
      }
    });
  });
});
