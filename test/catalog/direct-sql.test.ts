import { expect, it } from 'vitest';
import { describeShop } from '../support/shop.js';
import { addCategory, addProduct, behindOurBack, get, namesOf } from './support.js';

describeShop('what direct SQL leaves', (shop) => {
  const search = async (q: string) => namesOf((await get(shop, '/products', { q })).items);

  it('serves rows that have only a name, and lets the API complete them', async () => {
    await behindOurBack(
      shop,
      "INSERT INTO category (name) VALUES ('Bare')",
      "INSERT INTO product (id, name) VALUES (70, 'Bare Bones')",
      "INSERT INTO product (name) VALUES ('Other')",
    );
    expect(await get(shop, '/index/catalog.json')).toEqual({ 1: [] });
    const product = await get(shop, '/products/70');
    expect(product).toMatchObject({ slug: 'product-70', currency: 'USD', tags: [], variants: [] });
    expect(Date.now() - Date.parse(product.createdAt)).toBeLessThan(600_000);
    expect(await search('BONES')).toEqual(['Bare Bones']);

    await shop.admin
      .patch('/products/70')
      .send({ categoryIds: [1] })
      .expect(200);
    expect(namesOf((await get(shop, '/products?categoryId=1')).items)).toEqual(['Bare Bones']);
  });

  it('searches a renamed product by its new name', async () => {
    const { id } = await addProduct(shop, { name: 'Before', vendor: 'Acme' });
    await behindOurBack(shop, `UPDATE product SET name = 'After' WHERE id = ${id}`);
    expect(await search('after acme')).toEqual(['After']);
    expect(await search('before')).toEqual([]);
  });

  it('rebuilds the sort keys on a PATCH that changes nothing else', async () => {
    const categoryIds = [await addCategory(shop, 'Sorted')];
    const [a] = await Promise.all(
      ['A', 'B'].map((name) => addProduct(shop, { name, categoryIds })),
    );
    await shop.sql("UPDATE product SET name = 'Z' WHERE id = ?", [a.id]);
    await shop.admin.patch(`/products/${a.id}`).send({}).expect(200);
    const { items } = await get(shop, '/products', { categoryId: categoryIds[0], sort: 'name' });
    expect(namesOf(items)).toEqual(['B', 'Z']);
  });

  it('reads past cells that hold nonsense', async () => {
    const { id } = await addProduct(shop);
    await behindOurBack(
      shop,
      `UPDATE product SET currency = '?', updated_at = 9000000000000000 WHERE id = ${id}`,
      `UPDATE product_content SET tags = 'a, b', images = 'null' WHERE product_id = ${id}`,
      `UPDATE product_variant SET options = '[]', price_e4 = 1999 WHERE product_id = ${id}`,
    );
    const { tags, images, variants } = await get(shop, `/products/${id}`);
    expect([tags, images, variants[0].options, variants[0].price]).toEqual([[], [], {}, '0.1999']);
  });

  it('keeps cycles and orphans out of the tree, and lets the API repair them', async () => {
    const rows =
      "(11, 'A', 12), (12, 'B', 11), (13, 'Orphan', 99), (14, 'Self', 14), (15, 'Top', 0)";
    await behindOurBack(shop, `INSERT INTO category (id, name, parent_id) VALUES ${rows}`);
    expect(namesOf(await get(shop, '/categories'))).toEqual(['Bare', 'Sorted', 'Top']);
    for (const id of [11, 13, 14]) {
      await shop.anyone.get(`/categories/${id}`).expect(404);
      await get(shop, `/admin/categories/${id}`);
      await get(shop, '/admin/products', { categoryId: id });
    }
    await shop.admin.patch('/categories/11').send({ parentId: 15 }).expect(200);
    expect(namesOf((await get(shop, '/categories/12')).path)).toEqual(['Top', 'A', 'B']);
    expect(await addCategory(shop, 'No parent of orphans')).toBe(100);
  });

  it('carries on after the tables are emptied', async () => {
    const { id, variants } = await addProduct(shop, { categoryIds: [1] });
    await behindOurBack(shop, `${shop.backend === 'mysql' ? 'TRUNCATE' : 'DELETE FROM'} category`);
    expect(await get(shop, '/index/catalog.json')).toEqual({});
    await shop.admin.patch(`/products/${id}`).send({ name: 'Homeless' }).expect(200);

    await behindOurBack(shop, 'DELETE FROM product');
    await shop.anyone.get(`/products/${id}`).expect(404);
    await addProduct(shop, { variants });
  });
});
