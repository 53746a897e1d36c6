import { Logger } from '@nestjs/common';
import { expect, it, onTestFinished, vi } from 'vitest';
import { clientOf, type Shop } from '../support/shop.js';
import { addCategory, addProduct, get } from './support.js';

const TYPES = ['product', 'category']
  .flatMap((kind) => ['created', 'updated', 'deleted'].map((change) => `${kind}.${change}`))
  .join();

export function events(shop: Shop) {
  let after: string | undefined;

  /** The catalog's events since the last call, as `[type, data]`. All must have this actor. */
  async function newEvents(actor: string | null = 'erp') {
    // The feed is in order, so once this one's event is there, all earlier ones are.
    const marker = await addCategory(shop, 'Marker');
    const found: any[] = [];
    while (found.at(-1)?.type !== 'category.created' || found.at(-1).data.id !== marker) {
      const { body } = await shop.admin
        .get('/events')
        .query({ after, types: TYPES, waitMs: 5000 })
        .expect(200);
      found.push(...body.items);
      after = body.cursor;
    }
    found.pop();
    expect(found.filter((event) => event.actor !== actor)).toEqual([]);
    return found.map(({ type, data }) => [type, data]);
  }

  let erp: Shop['admin'];
  const importFile = (path: string, ...lines: string[]) =>
    erp.post(`/imports/${path}`).type('text/csv').send(lines.join('\n'));

  it('tell of the demo shop, with no actor', async () => {
    const types = (await newEvents(null)).map(([type]) => type);
    expect(types).toEqual([
      ...Array(39).fill('category.created'),
      ...Array(31).fill('product.created'),
      // The start of its flash sale.
      ...Array(2).fill('product.updated'),
    ]);
    const token = { name: 'erp', scopes: ['catalog:write'] };
    const { body } = await shop.admin.post('/admin/tokens').send(token).expect(201);
    erp = clientOf(shop.url, body.token);
  });

  it('tell of every route, and of no write that changed nothing or was refused', async () => {
    const category = (await erp.post('/categories').send({ name: 'C' })).body.id;
    const variants = ['e1', 'e2'].map((sku) => ({ sku, price: '1' }));
    const { id } = (await erp.post('/products').send({ name: 'Told', variants })).body;
    for (let repeat = 0; repeat < 2; repeat++) {
      await erp.patch(`/categories/${category}`).send({ sort: 3 }).expect(200);
      await erp
        .patch(`/products/${id}`)
        .send({ name: 'Told', slug: 'retold', metadata: { a: 'b' } })
        .expect(200);
      await erp
        .patch('/variants')
        .send({ items: [{ sku: 'e2', price: '2' }] })
        .expect(200);
    }
    await erp.patch(`/products/${id}`).set('If-Match', '"old"').send({ name: 'No' }).expect(412);
    await erp.delete(`/products/${id}`).expect(204);
    await erp.delete(`/categories/${category}`).expect(204);

    const product = { id, slug: 'retold', skus: ['e1', 'e2'] };
    expect(await newEvents()).toEqual([
      ['category.created', { id: category }],
      ['product.created', { ...product, slug: 'told' }],
      ['category.updated', { id: category }],
      ['product.updated', { ...product, changed: ['slug', 'metadata'] }],
      ['product.updated', { ...product, changed: ['variants'] }],
      ['product.deleted', product],
      ['category.deleted', { id: category }],
    ]);
  });

  it('tell of imports, but not of a dry run or a repeat', async () => {
    const file = (name: string) => ['slug,name,category,sku,price', `filed,${name},Filed,f1,1`];
    await importFile('products?dryRun=true', ...file('Dry')).expect(200);
    for (const name of ['First', 'First', 'Second'])
      await importFile('products', ...file(name)).expect(200);
    const [{ id, categoryIds }] = (await get(shop, '/products', { slug: 'filed' })).items;
    const product = { id, slug: 'filed', skus: ['f1'] };
    expect(await newEvents()).toEqual([
      ['category.created', { id: categoryIds[0] }],
      ['product.created', product],
      ['product.updated', { ...product, changed: ['name'] }],
    ]);

    await importFile(
      'categories?replace=true',
      'id,name,parent_id',
      '1,Renamed,',
      '9000,New,',
    ).expect(200);
    expect(await newEvents()).toEqual(
      expect.arrayContaining([
        ['category.created', { id: 9000 }],
        ['category.updated', { id: 1 }],
        ['product.updated', { ...product, changed: ['categoryIds'] }],
        ['category.deleted', { id: categoryIds[0] }],
      ]),
    );
  });

  it('are logged with their actor, in one bounded line for many', async () => {
    const { id } = await addProduct(shop);
    const log = vi.spyOn(Logger.prototype, 'log');
    onTestFinished(() => log.mockRestore());
    await erp.patch(`/products/${id}`).send({ name: 'Logged' }).expect(200);
    const rows = Array.from({ length: 150 }, (_, n) => `logged-${n},Logged,logged-${n},1`);
    await importFile('products', 'slug,name,sku,price', ...rows).expect(200);

    expect(log.mock.calls.filter(([message]) => String(message).startsWith('product.'))).toEqual([
      ['product.updated', { actor: 'erp', count: 1, ids: [id] }],
      ['product.created', { actor: 'erp', count: 150, ids: Array(100).fill(expect.any(Number)) }],
    ]);
  });
}
