import { beforeAll, expect, it } from 'vitest';
import { fromStoredPrice } from '../../src/catalog/products/money.js';
import type { IndexedProduct, SearchQuery } from '../../src/search/index/index.js';
import { get, seed } from '../catalog/support.js';
import type { Shop } from '../support/shop.js';
import { eventually } from '../support/steps.js';
import { Oracle } from './oracle.js';
import { RandomCatalog } from './random-catalog.js';
import { count, search } from './shop-support.js';

const SEED = Number(process.env.SEED ?? 13);

function bodyOf({ image, variants, ...fields }: IndexedProduct) {
  Reflect.deleteProperty(fields, 'id');
  const price = (stored: number) => fromStoredPrice(stored, fields.currency);
  return {
    ...fields,
    images: image ? [{ url: image }] : [],
    variants: variants.map(({ sku, options, ...variant }) => ({
      sku,
      options,
      price: price(variant.price),
      compareAtPrice: variant.compareAtPrice === null ? null : price(variant.compareAtPrice),
    })),
  };
}

function parametersOf(query: SearchQuery) {
  const { categoryIds, filters, minPrice, maxPrice, offset, facets, ...rest } = query;
  const price = (stored?: number) => (stored === undefined ? undefined : stored / 10_000);
  return {
    ...rest,
    ...filters,
    categoryId: categoryIds,
    minPrice: price(minPrice),
    maxPrice: price(maxPrice),
    page: 1 + offset / query.limit,
    facets: String(facets),
  };
}

export function randomTests(shops: Shop[]) {
  const random = new RandomCatalog(SEED);
  const oracle = new Oracle();
  let lastId = 80;

  /** Tells the oracle, and gives stock the quantities that the products' flags stand for. */
  async function expectProducts(products: IndexedProduct[]) {
    for (const product of products) oracle.put(product);
    const variants = products.flatMap((product) => product.variants);
    await count(shops[0]!, Object.fromEntries(variants.map((v) => [v.sku, Number(v.inStock)])));
  }

  const expected = (query: SearchQuery) => ({
    ...oracle.search(query),
    page: 1 + query.offset / query.limit,
  });

  async function compareSearches(rounds: number) {
    // Only stock may lag. One count moved all of it, and these two searches show that.
    await eventually(() => flagsIn(shops)).toEqual(shops.map(() => flagsOf(oracle)));
    for (let round = 0; round < rounds; round++) {
      const query = random.query();
      for (const shop of shops) {
        expect(await search(shop, parametersOf(query)), JSON.stringify(query)).toEqual(
          expected(query),
        );
      }
    }
  }

  beforeAll(async () => {
    const products = Array.from({ length: lastId }, (_, n) => random.product(n + 1));
    oracle.setCategories(random.categories());
    await seed(shops[0]!, oracle.categories, products.map(bodyOf));
    await expectProducts(products);
  });

  it(`every total, count and page equals a scan's, before and after edits (seed ${SEED})`, async () => {
    const { admin } = shops[0]!;
    await compareSearches(40);

    const [gone, ...changed] = random.some([...oracle.products.keys()], 9, 9);
    const products = changed.map((id) => random.product(id));
    const added = random.product(++lastId);
    const category = oracle.categories[3]!;
    Object.assign(category, { name: 'Saddles', visible: !category.visible, parentId: 1 });
    await Promise.all([
      ...products.map((p) => admin.patch(`/products/${p.id}`).send(bodyOf(p)).expect(200)),
      admin.post('/products').send(bodyOf(added)).expect(201),
      admin.delete(`/products/${gone}`).expect(204),
      admin.patch(`/categories/${category.id}`).send(category).expect(200),
    ]);
    oracle.remove(gone!);
    await expectProducts([...products, added]);
    await compareSearches(40);
  });

  it('a list from the index has the products and the cursor that SQL finds', async () => {
    const [shop] = shops as [Shop];
    const idsOf = (page: any) => [page.items.map(({ id }: any) => id), page.nextCursor];
    for (let round = 0; round < 25; round++) {
      const { q, sort, count: limit } = random.listRequest();
      const query = { q, sort, limit, cursor: undefined };
      for (let page = 0; page < 2 && query.cursor !== null; page++) {
        const bySql = await get(shop, '/admin/products', {
          ...query,
          published: true,
          listed: true,
        });
        expect(idsOf(await get(shops.at(-1)!, '/products', query))).toEqual(idsOf(bySql));
        query.cursor = bySql.nextCursor;
      }
    }
  });
}

const FLAGS = [true, false].map((inStock): SearchQuery => {
  return { inStock, sort: 'newest', offset: 0, limit: 200, facets: 'all' };
});
const flagsOf = (oracle: Oracle) => FLAGS.map((query) => ({ ...oracle.search(query), page: 1 }));
const flagsIn = (shops: Shop[]) =>
  Promise.all(shops.map((shop) => Promise.all(FLAGS.map((q) => search(shop, parametersOf(q))))));
