import { expect, it } from 'vitest';
import { updatedEvents } from '../../src/catalog/products/product-events.js';
import { Database } from '../../src/platform/database/database.js';
import type { Shop } from '../support/shop.js';
import { times } from '../support/steps.js';
import { addCategory, addProduct, get, seed, unique } from './support.js';

const codesOf = ({ errors }: any) => errors.map(({ sku, code }: any) => `${sku} ${code}`);

export function bulkEdits(shop: Shop) {
  const edit = (items: unknown[], onError?: string) =>
    shop.admin.patch('/variants').send({ items, onError });
  const variantsOf = (...skus: string[]) => skus.map((sku) => ({ sku, price: '10' }));

  it.concurrent('change only the fields given, and tell stock of a policy', async () => {
    const fields = { price: '10', compareAtPrice: '20', barcode: '1' };
    const before = await addProduct(shop, {
      variants: [
        { sku: 'a', ...fields },
        { sku: 'A', ...fields, externalId: 'kept', weightGrams: 1 },
        { sku: 'b', ...fields },
        { sku: 'c', ...fields },
      ],
    });
    await get(shop, `/products/${before.id}`);
    const items = [
      { sku: 'a', price: '0.00', weightGrams: 0 },
      { sku: 'A', compareAtPrice: null, barcode: null, weightGrams: null },
      { sku: 'b', inventoryPolicy: 'continue' },
      { sku: 'c', price: '10.00', weightGrams: null },
    ];
    await edit(items).expect(200, { updated: 3, unchanged: 1, errors: [] });
    const after = await get(shop, `/products/${before.id}`);
    expect(after.variants).toEqual(
      items.map((item, at) => ({ ...before.variants[at], ...item, metadata: undefined })),
    );
    expect(after.updatedAt > before.updatedAt).toBe(true);
    const order = { items: [{ sku: 'b', quantity: 1 }] };
    await shop.service
      .post('/stock/deductions')
      .set('Idempotency-Key', 'b')
      .send(order)
      .expect(201);

    await edit(items).expect(200, { updated: 0, unchanged: 4, errors: [] });
    expect(await get(shop, `/products/${before.id}`)).toEqual(after);
  });

  it.concurrent('list every bad line, and apply the rest only when told to skip', async () => {
    const { id } = await addProduct(shop, {
      currency: 'JPY',
      variants: variantsOf('ok', 'yen', 'typo'),
    });
    const prices = async () =>
      (await get(shop, `/products/${id}`)).variants.map(({ price }: any) => price);
    const items = [
      { sku: 'ok', price: '11' },
      { sku: 'lost', price: '1' },
      { sku: 'gone', price: '1' },
      { sku: 'typo', prize: '1' },
      { sku: 'ok', price: '12' },
      { price: '1' },
      { sku: 'yen', price: '1.5' },
    ];
    const unknown = ['lost sku_not_found', 'gone sku_not_found'];
    const all = [...['typo', 'ok', null, 'yen'].map((sku) => `${sku} invalid_request`), ...unknown];
    expect(codesOf((await edit(items.slice(0, 3)).expect(404)).body)).toEqual(unknown);
    const { body } = await edit(items).expect(400);
    expect(codesOf(body)).toEqual(all);
    expect(body.errors[3]).toMatchObject({
      field: 'items.6.price',
      detail: expect.stringContaining('JPY'),
    });
    expect(await prices()).toEqual(['10', '10', '10']);

    const skipped = (await edit(items, 'skip').expect(200)).body;
    expect([skipped.updated, skipped.unchanged, codesOf(skipped)]).toEqual([1, 0, all]);
    expect(await prices()).toEqual(['11', '10', '10']);
  });

  it.concurrent('keep the order by lowest price, also in a category', async () => {
    const categoryId = await addCategory(shop, 'Repriced');
    const vendor = unique('Vendor');
    const add = async (variants: object[]) =>
      (await addProduct(shop, { vendor, categoryIds: [categoryId], variants })).id;
    const x = await add([...variantsOf('x1'), { sku: 'x2', price: '30' }]);
    const y = await add([{ sku: 'y', price: '20' }]);
    const z = await add([{ sku: 'z', price: '40' }]);
    async function expectOrder(...ids: number[]) {
      for (const query of [{ categoryId }, { q: vendor }]) {
        const { items } = await get(shop, '/products', { ...query, sort: 'price' });
        expect(items.map(({ id }: any) => id)).toEqual(ids);
      }
    }
    await expectOrder(x, y, z);
    await edit([{ sku: 'x1', price: '50' }]).expect(200);
    await expectOrder(y, x, z);
  });

  it.concurrent('and a rename at the same time both survive', async () => {
    const { id } = await addProduct(shop, { variants: variantsOf('raced') });
    await Promise.all([
      edit([{ sku: 'raced', price: '7' }]).expect(200),
      shop.admin.patch(`/products/${id}`).send({ name: 'Raced' }).expect(200),
    ]);
    expect(await get(shop, `/products/${id}`)).toMatchObject({
      name: 'Raced',
      variants: [{ price: '7.00' }],
    });
  });

  it('take 5,000 full lines, and leave other products in the cache', async () => {
    const skuOf = (n: number) => `AN-ORDINARY-BUT-LONG-SKU-NAVY-XL-${n}`;
    const products = times(520, (n) => ({
      name: 'Many',
      variants: variantsOf(...times(10, (k) => skuOf(10 * n + k))),
    }));
    const ids = await seed(shop, [], products);
    const read = (some: number[]) =>
      Promise.all(some.map((id) => shop.anyone.get(`/products/${id}`)));
    await read(ids.slice(490));

    const fields = {
      price: '1299.99',
      compareAtPrice: '1499.99',
      barcode: '4006381333931',
      weightGrams: 12_000,
      inventoryPolicy: 'untracked',
    };
    const items = times(5000, (n) => ({ sku: skuOf(n), ...fields }));
    await edit([...items, items[0]], 'skip').expect(400, /1 to 5000 lines/);
    await edit(items).expect(200, { updated: 5000, unchanged: 0, errors: [] });

    for (const { body } of await read(ids.slice(490, 500))) {
      expect(body.variants).toMatchObject(times(10, () => fields));
    }
    const hits = (await read(ids.slice(500))).filter(({ headers }) =>
      /hit/.test(headers['cache-status']!),
    );
    // One may share its bucket with a changed product.
    expect(hits.length).toBeGreaterThanOrEqual(18);

    const eventsWithin = (max: number) =>
      shop.app.get(Database).read((db) => updatedEvents(db, ids, 'variants', max));
    expect(await eventsWithin(5200)).toHaveLength(520);
    await expect(eventsWithin(5199)).rejects.toMatchObject({ code: 'too_many_variants' });
  });
}
