import { expect, it } from 'vitest';
import { describeShop } from '../support/shop.js';
import { addCategory, addChain, addProduct, get, namesOf } from './support.js';

describeShop('categories', (shop) => {
  const patch = (id: number, changes: object) =>
    shop.admin.patch(`/categories/${id}`).send(changes);
  const pathOf = async (id: number) => namesOf((await get(shop, `/categories/${id}`)).path);
  const nodeOf = async (id: number, path = '/categories') =>
    (await get(shop, path)).find((root: any) => root.id === id);

  it('starts with an empty menu and tree', async () => {
    expect(await get(shop, '/index/catalog.json')).toEqual({});
    expect(await get(shop, '/categories')).toEqual([]);
  });

  it.concurrent('serves three levels as the menu, ordered by sort and then id', async () => {
    const [root, books, ebooks] = await addChain(shop, 'Media', '图书', 'E/books', 'Fourth level');
    const music = await addCategory(shop, 'Music', { parentId: root });
    const film = await addCategory(shop, 'Film', { parentId: root, sort: -1 });
    const bare = await addCategory(shop, 'Bare');

    const menu = await get(shop, '/index/json/catalog.json');
    const second = (id: number, name: string, catalog3List: object[] = []) => {
      return { catalog1Id: `${root}`, catalog3List, id: `${id}`, name };
    };
    expect(menu[root]).toEqual([
      second(film, 'Film'),
      second(books, '图书', [{ catalog2Id: `${books}`, id: `${ebooks}`, name: 'E/books' }]),
      second(music, 'Music'),
    ]);
    expect(menu[bare]).toEqual([]);

    await patch(film, { sort: 1, name: 'Cinema' }).expect(200);
    const changed = await get(shop, '/index/catalog.json');
    expect(namesOf(changed[root])).toEqual(['图书', 'Music', 'Cinema']);
  });

  it.concurrent('serves the tree to a depth, and one category with its path', async () => {
    const [top, below] = await addChain(shop, 'Top', 'Below');
    const child = { id: below, name: 'Below', parentId: top, sort: 0 };
    const root = { id: top, name: 'Top', parentId: null, sort: 0 };
    expect(await nodeOf(top)).toEqual({ ...root, children: [{ ...child, children: [] }] });
    expect(await nodeOf(top, '/categories?depth=1')).toEqual({ ...root, children: [] });
    expect(await get(shop, `/categories/${below}`)).toEqual({
      ...child,
      visible: true,
      path: [root, child].map(({ id, name }) => ({ id, name })),
    });
  });

  it.concurrent('takes back a category as it was read, and changes no other', async () => {
    const [parent, child] = await addChain(shop, 'Parent', 'Child');
    const read = await get(shop, `/categories/${child}`);
    await patch(child, { ...read, id: parent, name: 'Renamed' }).expect(200);
    expect(await pathOf(child)).toEqual(['Parent', 'Renamed']);
  });

  it.concurrent('moves a subtree, and every path below it follows', async () => {
    const [[, b, c, d], [x]] = await Promise.all([
      addChain(shop, 'A', 'B', 'C', 'D'),
      addChain(shop, 'X'),
    ]);
    expect(await pathOf(d)).toEqual(['A', 'B', 'C', 'D']);
    await patch(b, { parentId: x }).expect(200);
    expect(await pathOf(c)).toEqual(['X', 'B', 'C']);
    expect(await pathOf(d)).toEqual(['X', 'B', 'C', 'D']);
    await patch(c, { parentId: null }).expect(200);
    expect(await pathOf(d)).toEqual(['C', 'D']);
  });

  it.concurrent('hides a subtree from the public alone', async () => {
    const [shown, hidden, below] = await addChain(shop, 'Shown', 'Hidden', 'Below');
    await get(shop, `/categories/${below}`);
    await patch(hidden, { visible: false }).expect(200);

    await shop.anyone.get(`/categories/${hidden}`).expect(404);
    await shop.anyone.get(`/categories/${below}`).expect(404);
    expect((await get(shop, '/index/catalog.json'))[shown]).toEqual([]);
    expect((await nodeOf(shown)).children).toEqual([]);
    expect((await nodeOf(shown, '/admin/categories')).children).toMatchObject([
      { visible: false, children: [{ id: below, visible: true }] },
    ]);
    expect((await get(shop, `/admin/categories/${below}`)).path).toHaveLength(3);
  });

  it.concurrent('refuses a cycle, and a parent that does not exist', async () => {
    const [a, , c] = await addChain(shop, 'A', 'B', 'C');
    for (const parentId of [a, c]) {
      expect((await patch(a, { parentId }).expect(409)).body.code).toBe('category_cycle');
    }
    const lost = { name: 'Lost', parentId: 987_654 };
    for (const request of [patch(a, lost), shop.admin.post('/categories').send(lost)]) {
      expect((await request.expect(400)).body.errors[0].field).toBe('parentId');
    }
    expect(await pathOf(c)).toEqual(['A', 'B', 'C']);
  });

  it.concurrent('allows ten levels, and no more by creating or by moving', async () => {
    const [levels, [pair, tail]] = await Promise.all([
      addChain(shop, ...'0123456789'),
      addChain(shop, 'Pair', 'Tail'),
    ]);
    const eleventh = shop.admin.post('/categories').send({ name: 'Deep', parentId: levels[9] });
    for (const request of [eleventh, patch(pair, { parentId: levels[8] })]) {
      expect((await request.expect(400)).body.detail).toContain('10 levels');
    }
    await patch(pair, { parentId: levels[7] }).expect(200);
    expect(await pathOf(tail)).toHaveLength(10);
  });

  it.concurrent('deletes only an empty category', async () => {
    const [parent, child] = await addChain(shop, 'Parent', 'Child');
    const product = await addProduct(shop, { categoryIds: [child], published: false });
    const remove = async (id: number) => (await shop.admin.delete(`/categories/${id}`)).body.code;
    expect(await remove(parent)).toBe('category_has_children');
    expect(await remove(child)).toBe('category_has_products');

    await shop.admin.patch(`/products/${product.id}`).send({ categoryIds: [] }).expect(200);
    await shop.admin.delete(`/categories/${child}`).expect(204);
    await shop.anyone.get(`/categories/${child}`).expect(404);
    expect(await remove(child)).toBe('category_not_found');
  });

  it('never gives a deleted id to a new category', async () => {
    const id = await addCategory(shop, 'Last');
    await shop.admin.delete(`/categories/${id}`).expect(204);
    await shop.anyone.get(`/categories/${id + 1}`).expect(404);
    expect(await addCategory(shop, 'Next')).toBe(id + 1);
    expect(await pathOf(id + 1)).toEqual(['Next']);
  });
});
