import fc from 'fast-check';
import { beforeAll, expect, it } from 'vitest';
import { CacheService } from '../../src/cache/index.js';
import { ProductStore } from '../../src/catalog/products/product-store.js';
import { describeShop } from '../support/shop.js';
import { addCategory, addProduct, behindOurBack, dataOf, get, seed } from './support.js';

/** Each table, with what tells its rows apart. */
const TABLES = {
  category: 'id',
  product: 'id',
  product_content: 'product_id',
  product_variant: 'sku',
  product_category: 'product_id * 1000 + category_id',
};

describeShop('a column that this version does not know', (shop) => {
  beforeAll(async () => {
    for (const table of Object.keys(TABLES)) {
      await shop.sql(`ALTER TABLE ${table} ADD COLUMN note VARCHAR(255)`);
    }
  });

  /** Writes each row's identity into its note. */
  async function annotate() {
    for (const [table, key] of Object.entries(TABLES)) {
      await shop.sql(`UPDATE ${table} SET note = ${key}`);
    }
    return notes();
  }

  async function notes() {
    const found: Record<string, string | null> = {};
    for (const [table, key] of Object.entries(TABLES)) {
      for (const { name, note } of await shop.sql(`SELECT ${key} AS name, note FROM ${table}`)) {
        found[`${table} ${name}`] = note;
      }
    }
    return found;
  }

  /** Every row that was there before has its note, and no new row has one. */
  async function expectKept(before: Record<string, string | null>) {
    const after = await notes();
    expect(after).toEqual(
      Object.fromEntries(Object.keys(after).map((row) => [row, before[row] ?? null])),
    );
  }

  const variantsOf = (skus: string[], price = '1.00') => skus.map((sku) => ({ sku, price }));

  it('survives an edit and an import of every row', async () => {
    const [a, b] = [await addCategory(shop, 'A'), await addCategory(shop, 'B')];
    const variants = variantsOf(['x', 'X', 'y']);
    const { id } = await addProduct(shop, { slug: 'kept', categoryIds: [a, b], variants });
    await behindOurBack(shop, "UPDATE product_variant SET position = -3 WHERE sku = 'y'");
    const before = await annotate();

    const changes = {
      name: 'Renamed',
      description: 'New',
      categoryIds: [b, a],
      variants: variantsOf(['new', 'X', 'x', 'y'], '2.00'),
    };
    await shop.admin.patch(`/products/${id}`).send(changes).expect(200);
    await shop.admin.patch(`/categories/${a}`).send({ sort: 5 }).expect(200);
    expect(await get(shop, `/products/${id}`)).toMatchObject(changes);
    await shop.admin
      .post('/imports/products')
      .type('text/csv')
      .send('slug,name,description,sku,price\nkept,Imported,Newer,x,0.50')
      .expect(200, /"updated":1/);

    expect(await notes()).toEqual({ ...before, 'product_variant new': null });
  });

  it('follows a SKU to any position of any product, and a link to any position', async () => {
    const store = shop.app.get(ProductStore);
    const categories = [101, 102, 103];
    const ids = await seed(
      shop,
      categories.map((id) => ({ id })),
      ['p', 'q'].map((name) => ({ name, variants: variantsOf([name]) })),
    );
    const arrangement = fc.record({
      skus: fc.shuffledSubarray([...'pqrstuv'], { minLength: 4 }),
      split: fc.integer({ min: 1, max: 3 }),
      links: fc.tuple(fc.shuffledSubarray(categories), fc.shuffledSubarray(categories)),
      price: fc.constantFrom('1.00', '2.00'),
    });

    for (const { skus, split, links, price } of fc.sample(arrangement, { seed: 1, numRuns: 12 })) {
      const before = await annotate();
      const wanted = [skus.slice(0, split), skus.slice(split)].map((own, n) =>
        dataOf({ name: 'Moved', variants: variantsOf(own, price), categoryIds: links[n] }),
      );
      const saved = await shop.app.get(CacheService).write(async (tx) => {
        const products = await store.findByIds(tx, ids);
        await store.save(
          tx,
          products.map((current, n) => ({ current, data: wanted[n]! })),
        );
        return { result: await store.findByIds(tx, ids), tags: ['all'] };
      });
      expect(saved).toMatchObject(wanted);
      await expectKept(before);
    }
  });
});
