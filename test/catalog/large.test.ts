import { afterEach, beforeAll, expect, it, vi } from 'vitest';
import { findCategories } from '../../src/catalog/categories/category-store.js';
import { CategoryTrees } from '../../src/catalog/categories/category-trees.js';
import { MAX_PAGE_BYTES } from '../../src/catalog/products/product-sizes.js';
import { ProductStore } from '../../src/catalog/products/product-store.js';
import { ProductViews } from '../../src/catalog/products/product-views.js';
import { Database } from '../../src/platform/database/database.js';
import { Overload } from '../../src/platform/overload.js';
import { describeShop } from '../support/shop.js';
import { gate, times } from '../support/steps.js';
import { get, seed } from './support.js';

// The rules that bound memory and stalls. bench/memory measures them on the largest catalogs.

afterEach(() => void vi.restoreAllMocks());

describeShop('large products', (shop) => {
  const OVERSIZE = 5;
  let ids: number[];

  beforeAll(async () => {
    // Two bytes a character: a bound that counted characters would take twice as many.
    const large = { description: 'ж'.repeat(500_000) };
    const image = `/${'茶'.repeat(2000)}`;
    const oversize = { variants: times(750, (n) => ({ sku: `o${n}`, price: '1', image })) };
    const products = [large, large, large, large, large, oversize, {}, large].map((fields, n) => ({
      name: `Product ${n}`,
      categoryIds: [1],
      variants: [{ sku: `s${n}`, price: '1' }],
      ...fields,
    }));
    ids = await seed(shop, [{ id: 1 }], products);
  });

  it.each([
    ['/products', {}, [[0, 1, 2, 3], [4], [5], [6, 7]]],
    ['/admin/products', { categoryId: 1, sort: '-price' }, [[7, 6], [5], [4, 3, 2, 1], [0]]],
  ])('end a page of %s early, before their rows are fetched', async (path, query, expected) => {
    const fetched = vi.spyOn(shop.app.get(ProductStore), 'findByIds');
    const pages = [];
    let cursor;
    do {
      const page = await get(shop, path, { ...query, limit: 200, cursor });
      pages.push(page.items.map(({ id }: any) => id));
      const bytes = Buffer.byteLength(JSON.stringify(page));
      expect(bytes > MAX_PAGE_BYTES).toBe(page.items[0].id === ids[OVERSIZE]);
      cursor = page.nextCursor;
    } while (cursor);

    expect(pages).toEqual(expected.map((page) => page.map((n) => ids[n])));
    expect(fetched.mock.calls.map(([, asked]) => asked)).toEqual(pages);
  });

  it.runIf(shop.backend === 'mysql')(
    'that exceed a page are read one at a time, and few may wait',
    async () => {
      const [store, views] = [shop.app.get(ProductStore), shop.app.get(ProductViews)];
      const findByIds = store.findByIds.bind(store);
      const held = gate();
      const fetched = vi.spyOn(store, 'findByIds').mockImplementation(async (db, asked) => {
        if (asked[0] === ids[OVERSIZE]) await held.opened;
        return findByIds(db, asked);
      });

      const reads = times(6, () => views.findOne(ids[OVERSIZE]!));
      await expect(Promise.race(reads)).rejects.toMatchObject({ code: 'overloaded' });
      expect(await views.findOne(ids[6]!)).toMatchObject({ name: 'Product 6' });
      expect(fetched).toHaveBeenCalledTimes(2);
      held.open();

      const served = (await Promise.allSettled(reads)).flatMap((read) =>
        read.status === 'fulfilled' ? read.value!.variants.length : [],
      );
      expect(served).toEqual(times(5, () => 750));
      expect(shop.app.get(Overload).totals.oversize_products).toBe(1);
    },
  );
});

// With no search index, so that SQL makes the lists, and nothing else reads the categories.
describeShop(
  'a tree too large for one statement',
  (shop) => {
    const children = times(20_500, (n) => ({ id: n + 2, parentId: 1, sort: n % 3 }));
    const inOrder = children.toSorted((a, b) => a.sort - b.sort).map(({ id }) => id);

    beforeAll(() => {
      const products = times(24, (n) => ({
        name: `Product ${n}`,
        categoryIds: times(250, (k) => 2 + 250 * n + k),
        variants: [{ sku: `s${n}`, price: `${100 - n}` }],
      }));
      return seed(shop, [{ id: 1, name: 'Root' }, ...children], products);
    });

    it('is read once for nine depths, whole and in order', async () => {
      const reads = vi.spyOn(shop.app.get(Database), 'snapshot');
      const trees = await Promise.all(
        times(9, (n) => shop.app.get(CategoryTrees).find(n + 1, 'public')),
      );
      expect(reads.mock.calls.filter(([work]) => work === findCategories)).toHaveLength(1);
      expect(trees.map(([root]) => root!.children.length)).toEqual([0, ...times(8, () => 20_500)]);
      expect(trees[8]![0]!.children.map(({ id }) => id)).toEqual(inOrder);
    });

    it('is read again for a caller who comes after a write, while a read from before it is held', async () => {
      const [database, trees] = [shop.app.get(Database), shop.app.get(CategoryTrees)];
      const snapshot = database.snapshot.bind(database);
      const [read, held] = [gate(), gate()];
      const holding = vi.spyOn(database, 'snapshot').mockImplementation(async (work, options) => {
        // The event feed and the sales' prices read in the background.
        if (work !== findCategories) return snapshot(work, options);
        holding.mockRestore();
        const rows = await snapshot(work);
        read.open();
        return held.opened.then(() => rows);
      });

      const before = trees.find(1, 'public');
      await read.opened;
      await shop.admin.patch('/categories/1').send({ name: 'Renamed' }).expect(200);
      expect(await trees.find(1, 'public')).toMatchObject([{ name: 'Renamed' }]);
      held.open();
      expect(await before).toMatchObject([{ name: 'Root' }]);
    });

    it('lists the products of 6,000 categories, each once and in order', async () => {
      const query = { categoryId: 1, sort: 'price', limit: 15 };
      const first = await get(shop, '/products', query);
      const second = await get(shop, '/products', { ...query, cursor: first.nextCursor });
      expect([...first.items, ...second.items].map(({ name }) => name)).toEqual(
        times(24, (n) => `Product ${23 - n}`),
      );
      expect(second.nextCursor).toBeNull();
    });
  },
  { SEARCH_MAX_PRODUCTS: '0' },
);
