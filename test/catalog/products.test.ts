import { expect, it } from 'vitest';
import { ProductStore } from '../../src/catalog/products/product-store.js';
import { CacheService } from '../../src/cache/index.js';
import { describeShop } from '../support/shop.js';
import { addCategory, addProduct, dataOf, get, namesOf, seed, unique } from './support.js';

describeShop('products', (shop) => {
  const patch = (id: number, changes: object) => shop.admin.patch(`/products/${id}`).send(changes);
  const post = (body: object) => shop.admin.post('/products').send(body);
  const stock = (route: string, body: object) =>
    shop.service.post(`/stock/${route}`).set('Idempotency-Key', unique('key')).send(body);

  it.concurrent('fills in all but the least body', async () => {
    const product = await addProduct(shop, {
      name: 'Café Crème Mug',
      variants: [{ sku: 'MUG 1/a', price: '50' }],
    });
    expect(product).toEqual({
      id: expect.any(Number),
      slug: 'cafe-creme-mug',
      name: 'Café Crème Mug',
      description: '',
      vendor: null,
      tags: [],
      categoryIds: [],
      published: true,
      currency: 'USD',
      images: [],
      variants: [
        {
          sku: 'MUG 1/a',
          price: '50.00',
          compareAtPrice: null,
          barcode: null,
          image: null,
          options: {},
          inventoryPolicy: 'deny',
          externalId: null,
          weightGrams: null,
          sale: null,
          metadata: {},
        },
      ],
      externalId: null,
      listed: true,
      attributes: {},
      metadata: {},
      createdAt: expect.stringMatching(/^2\d{3}-.*Z$/),
      updatedAt: product.createdAt,
    });
    expect(await get(shop, `/admin/products/${product.id}`)).toEqual(product);
    expect(await get(shop, '/stock/items/MUG%201%2Fa')).toMatchObject({ onHand: 0 });
  });

  it.concurrent('returns every field as given, and changes only what a PATCH names', async () => {
    const ids = await Promise.all([addCategory(shop, 'Tea'), addCategory(shop, 'Gifts')]);
    const variant = {
      price: '99999999999.999',
      compareAtPrice: '0.001',
      barcode: '0012345',
      image: '/a.png',
      options: { 颜色: '红 🫖' },
      inventoryPolicy: 'continue',
    };
    const fields = {
      name: "茶壶 '); DROP TABLE product; --",
      slug: '茶壶',
      description: ' <p onclick="x()">\\ ? $1 \r\n</p> ',
      vendor: '007',
      tags: ['b', 'a,c'],
      categoryIds: ids.toSorted((a, b) => b - a),
      currency: 'KWD',
      images: [{ url: 'https://shop.example/a.png?v=1', alt: '"Pot"' }],
      variants: ['pot', 'POT', 'pot '].map((sku) => ({ sku, ...variant })),
    };
    const { id, createdAt } = await addProduct(shop, fields);
    await patch(id, { vendor: null }).expect(200);
    const changed = await get(shop, `/admin/products/${id}`);
    expect(changed).toMatchObject({ ...fields, vendor: null, createdAt });
    expect(changed.updatedAt > createdAt).toBe(true);
    expect((await patch(id, { tags: fields.tags })).body).toEqual(changed);
  });

  it.concurrent('takes back a product as it was read, and keeps its id and times', async () => {
    const product = await addProduct(shop);
    const forged = { id: 987_654, createdAt: '2001-01-01T00:00:00.000Z' };
    expect((await patch(product.id, { ...product, ...forged }).expect(200)).body).toEqual(product);
  });

  it.concurrent.each([
    ['name', { name: ' ' }],
    ['name', { name: 'x'.repeat(256) }],
    ['slug', { slug: 'a/b' }],
    ['body', { colour: 'red' }],
    ['currency', { currency: 'DOLLAR' }],
    ['categoryIds', { categoryIds: [987_654] }],
    ['images.0.url', { images: [{ url: 'java\nscript:alert(1)' }] }],
    ['variants', { variants: [] }],
    ['variants.0.price', { variants: [{ sku: 'bad', price: 1.5 }] }],
    ['variants.0.price', { variants: [{ sku: 'bad', price: '1.999' }] }],
    ['variants.0.price', { currency: 'JPY', variants: [{ sku: 'bad', price: '1.5' }] }],
    ['variants.1.sku', { variants: ['1', '2'].map((price) => ({ sku: 'bad', price })) }],
  ])('refuses a bad %s (%#) and writes nothing', async (field, fields) => {
    const least = { name: 'Bad', variants: [{ sku: 'bad', price: '1' }] };
    const { body } = await post({ ...least, ...fields }).expect(400);
    expect(body.errors[0].field).toBe(field);
    await shop.service.get('/stock/items/bad').expect(404);
  });

  it.concurrent('changes the currency only if every price fits it', async () => {
    const [whole, cents] = await Promise.all(
      ['12', '12.50'].map((price) => addProduct(shop, { variants: [{ sku: price, price }] })),
    );
    expect((await patch(whole.id, { currency: 'jpy' })).body.variants[0].price).toBe('12');
    await patch(cents.id, { currency: 'JPY' }).expect(400);
  });

  it.concurrent('gives a SKU or a slug to one of several racing products', async () => {
    const race = async (fields: () => object) => {
      const answers = await Promise.all([1, 2, 3].map(() => post({ name: 'Racer', ...fields() })));
      return answers.map(({ status, body }) => `${status} ${body.code ?? ''}`.trim()).sort();
    };
    const variants = (sku: string) => [{ sku, price: '1' }];
    const bySku = await race(() => ({ variants: variants('contested') }));
    expect(bySku).toEqual(['201', '409 sku_taken', '409 sku_taken']);
    const bySlug = await race(() => ({ slug: 'contested', variants: variants(unique('S')) }));
    expect(bySlug).toEqual(['201', '409 slug_taken', '409 slug_taken']);
  });

  it.concurrent('numbers the slugs of namesakes', async () => {
    const twins = await Promise.all([1, 2, 3, 4, 5].map(() => addProduct(shop, { name: 'Twin' })));
    const slugs = twins.map(({ slug }) => slug).sort();
    expect(slugs).toEqual(['twin', 'twin-2', 'twin-3', 'twin-4', 'twin-5']);
  });

  it.concurrent('shows an unpublished product to admins alone, until it is published', async () => {
    const { id, name } = await addProduct(shop, { published: false });
    await shop.anyone.get(`/products/${id}`).expect(404);
    expect((await get(shop, '/products', { q: name })).items).toEqual([]);
    expect((await get(shop, `/admin/products/${id}`)).name).toBe(name);
    const drafts = await get(shop, '/admin/products', { published: false });
    expect(namesOf(drafts.items)).toEqual([name]);

    await patch(id, { published: true }).expect(200);
    await shop.anyone.get(`/products/${id}`).expect(200);
    expect(namesOf((await get(shop, '/products', { q: name })).items)).toEqual([name]);
  });

  it.concurrent('keeps a reserved variant, and the ledger of one that leaves', async () => {
    const variants = (...skus: string[]) => ({
      variants: skus.map((sku) => ({ sku, price: '1' })),
    });
    const { id } = await addProduct(shop, variants('stays', 'leaves'));
    await stock('counts', { items: [{ sku: 'leaves', onHand: 5 }] }).expect(201);
    const hold = await stock('reservations', { items: [{ sku: 'leaves', quantity: 1 }] });

    expect((await patch(id, variants('stays')).expect(409)).body.code).toBe('sku_reserved');
    await shop.admin.delete(`/products/${id}`).expect(409);
    expect((await get(shop, `/products/${id}`)).variants).toHaveLength(2);

    await stock(`reservations/${hold.body.id}/release`, {}).expect(200);
    await patch(id, variants('stays')).expect(200);
    await stock('deductions', { items: [{ sku: 'leaves', quantity: 1 }] }).expect(404);
    expect((await get(shop, '/stock/movements', { sku: 'leaves' })).items).toHaveLength(3);
    await addProduct(shop, variants('leaves'));
    expect((await get(shop, '/stock/items/leaves')).onHand).toBe(5);
  });

  it.concurrent('deletes a product, and frees its slug and SKUs', async () => {
    const { id, slug, variants } = await addProduct(shop);
    await get(shop, `/products/${id}`);
    await shop.admin.delete(`/products/${id}`).expect(204);
    await Promise.all([
      shop.anyone.get(`/products/${id}`).expect(404),
      shop.admin.get(`/admin/products/${id}`).expect(404),
      shop.admin.delete(`/products/${id}`).expect(404),
      shop.service.get(`/stock/items/${variants[0].sku}`).expect(404),
      patch(id, {}).expect(404),
    ]);
    expect((await addProduct(shop, { slug, variants })).id).toBeGreaterThan(id);
  });

  it.concurrent('saves many products at once, moving SKUs between them', async () => {
    const store = shop.app.get(ProductStore);
    const skus = Array.from({ length: 120 }, () => unique('bulk'));
    const fields = (n: number) => ({
      name: `Bulk ${n}`,
      variants: [{ sku: skus[n], price: `${n}` }],
    });
    const ids = await seed(
      shop,
      [],
      skus.map((_, n) => fields(n)),
    );

    await shop.app.get(CacheService).write(async (tx) => {
      const writes = (await store.findByIds(tx, ids)).map((current, n) => {
        return { current, data: dataOf(fields((n + 1) % skus.length)) };
      });
      expect(await store.save(tx, writes)).toEqual(ids);
      expect(await store.findByIds(tx, ids)).toMatchObject(writes.map(({ data }) => data));
      return { result: undefined, tags: ['product'] };
    });
    await get(shop, `/stock/items/${skus[0]}`);
  });

  it.concurrent('keeps writes and admin views to admins', async () => {
    for (const kind of ['products', 'categories']) {
      await shop.anyone.get(`/admin/${kind}`).expect(401);
      await shop.service.get(`/admin/${kind}/1`).expect(403);
      await shop.service.post(`/${kind}`).send({}).expect(403);
      await shop.anyone.patch(`/${kind}/1`).send({}).expect(401);
      await shop.service.delete(`/${kind}/1`).expect(403);
    }
  });
});
