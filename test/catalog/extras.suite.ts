import { expect, it } from 'vitest';
import { MAX_PAGE_BYTES } from '../../src/catalog/products/product-sizes.js';
import type { Shop } from '../support/shop.js';
import { addCategory, addProduct, behindOurBack, get, seed, unique } from './support.js';

const named = (count: number, value: unknown) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`name${n}`, value]));

export function extras(shop: Shop) {
  const patch = (id: number, changes: object) => shop.admin.patch(`/products/${id}`).send(changes);
  const idsIn = async (path: string, query: object) =>
    (await get(shop, path, query)).items.map(({ id }: any) => id);
  const variant = (fields = {}) => ({ sku: unique('SKU'), price: '1.00', ...fields });
  const fullVariant = () =>
    variant({ externalId: unique('V'), weightGrams: 350, metadata: { bin: 'private' } });
  const full = () => ({
    externalId: unique('P'),
    attributes: { Material: ['Oak', '钢'] },
    metadata: { cost: 'private', ' spaced ': '' },
    variants: [fullVariant(), fullVariant()],
  });

  it.concurrent('are returned as given, and metadata only to admins', async () => {
    const fields = full();
    const product = await addProduct(shop, fields);
    const { id, externalId, attributes, name, slug } = product;
    expect(product).toMatchObject(fields);
    expect((await get(shop, '/admin/products', { externalId })).items).toEqual([product]);
    expect(await idsIn('/admin/products', { externalId: externalId.toLowerCase() })).toEqual([]);
    for (const path of [`/products/${id}`, `/products?q=${name}`, `/products?slug=${slug}`]) {
      const { text } = await shop.admin.get(path).expect(200);
      expect(text).toContain(JSON.stringify(attributes));
      expect(text).not.toMatch(/metadata|private/);
    }
  });

  it.concurrent('survive whatever a GET returned being sent back', async () => {
    const product = await addProduct(shop, { ...full(), listed: false });
    for (const path of ['/products', '/admin/products']) {
      const read = await get(shop, `${path}/${product.id}`);
      expect((await patch(product.id, read).expect(200)).body).toEqual(product);
    }
    const [root] = await get(shop, '/admin/categories');
    await shop.admin.patch(`/categories/${root.id}`).send(root).expect(200);
  });

  it.concurrent('are left alone by the fields of 0.1.0, and by an import', async () => {
    const fields = { ...full(), listed: false };
    const { id, slug } = await addProduct(shop, fields);
    const [a, b] = fields.variants;
    const added = variant();
    const variants = [added, ...[b!, a!].map(({ sku }) => ({ sku, price: '2' }))];
    const kept = (price: string) => ({
      ...fields,
      variants: [
        { ...added, externalId: null, weightGrams: null },
        { ...b, price: '2.00' },
        { ...a, price },
      ],
    });
    expect((await patch(id, { name: 'Renamed', variants })).body).toMatchObject(kept('2.00'));
    await shop.admin
      .post('/imports/products')
      .type('text/csv')
      .send(`slug,name,sku,price\n${slug},Imported,${a!.sku},3`)
      .expect(200, /"updated":1/);
    expect(await get(shop, `/admin/products/${id}`)).toMatchObject(kept('3.00'));
  });

  it.concurrent('are cleared by null or an empty object', async () => {
    const { id, variants } = await addProduct(shop, full());
    const none = { externalId: null, metadata: {} };
    const cleared = {
      ...none,
      attributes: {},
      variants: [{ ...variants[0], ...none, weightGrams: null }],
    };
    const { body } = await patch(id, cleared).expect(200);
    expect(body).toEqual({ ...body, ...cleared });
  });

  it.concurrent('give an external id to one product, and to one variant', async () => {
    const { id, externalId, variants } = await addProduct(shop, full());
    const [a, b] = variants;
    const other = await addProduct(shop, { externalId: a.externalId });
    for (const changes of [{ externalId }, { variants: [variant({ externalId: b.externalId })] }]) {
      const { body } = await patch(other.id, changes).expect(409);
      expect(body).toMatchObject({ code: 'external_id_taken', productId: id });
    }
    const swapped = [
      { ...a, externalId: b.externalId },
      { ...b, externalId: a.externalId },
    ];
    expect((await patch(id, { variants: swapped })).body.variants).toEqual(swapped);
    await shop.admin.delete(`/products/${id}`).expect(204);
    await patch(other.id, { externalId, variants }).expect(200);
  });

  it('free the external id of a variant that SQL has deleted', async () => {
    const { variants } = await addProduct(shop, full());
    await behindOurBack(shop, `DELETE FROM product_variant WHERE sku = '${variants[0].sku}'`);
    await addProduct(shop, { variants: [variant({ externalId: variants[0].externalId })] });
  });

  it.concurrent('hide an unlisted product from all but its id, slug and SKUs', async () => {
    const categoryId = await addCategory(shop, 'Unlisted');
    const { id, name, slug, variants } = await addProduct(shop, { categoryIds: [categoryId] });
    const lists = [
      { q: name },
      { q: name, sort: 'price' },
      { categoryId },
      { categoryId, sort: 'name' },
      { sort: 'newest' },
    ];
    const foundIn = (path: string, queries: object[]) =>
      Promise.all(queries.map(async (query) => (await idsIn(path, query)).includes(id)));
    expect(await foundIn('/products', lists)).not.toContain(false);

    await patch(id, { listed: false }).expect(200);
    expect(await foundIn('/products', lists)).not.toContain(true);
    expect(await foundIn('/products', [{ slug }, { sku: variants[0].sku }])).toEqual([true, true]);
    expect((await get(shop, `/products/${id}`)).listed).toBe(false);
    expect(await foundIn('/admin/products', [...lists, { listed: false }])).not.toContain(false);
  });

  it.concurrent.each([
    ['externalId', { externalId: ' ' }],
    ['externalId', { externalId: 'x'.repeat(256) }],
    ['metadata', { metadata: named(101, '') }],
    ['metadata', { metadata: JSON.parse('{"__proto__":"lost"}') }],
    ['metadata.a', { metadata: { a: 1 } }],
    ['metadata.a', { metadata: { a: 'x'.repeat(10_001) } }],
    ['metadata. ', { metadata: { ' ': 'x' } }],
    ['attributes.Material', { attributes: { Material: 'Oak' } }],
    ['variants.0.weightGrams', { variants: [variant({ weightGrams: 1.5 })] }],
    ['variants.1.externalId', { variants: [1, 2].map(() => variant({ externalId: 'twice' })) }],
  ])('refuse a bad %s (%#)', async (field, fields) => {
    const product = { name: 'Bad', variants: [variant()], ...fields };
    const { body } = await shop.admin.post('/products').send(product).expect(400);
    expect(body.errors).toMatchObject([{ field }]);
  });

  it.concurrent('bound the metadata that edits can add up', async () => {
    const metadata = named(30, 'x'.repeat(10_000));
    const { id } = await addProduct(shop, { metadata });
    await patch(id, { variants: [variant({ metadata })] }).expect(400, /at most 512 KB/);
  });

  it('count towards the size of a page', async () => {
    const metadata = named(20, 'x'.repeat(10_000));
    const attributes = named(8, Array(100).fill('x'.repeat(250)));
    const products = Array.from({ length: 8 }, () => ({
      name: 'Weighty',
      metadata,
      attributes,
      variants: [variant({ metadata })],
    }));
    await seed(shop, [], products);
    const page = await get(shop, '/admin/products', { q: 'weighty' });
    expect(page.items).toHaveLength(6);
    expect(JSON.stringify(page).length).toBeLessThan(MAX_PAGE_BYTES);
  });
}
