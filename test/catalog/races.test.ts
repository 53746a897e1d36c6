import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { startProxy, type TcpProxy } from '../../scripts/harness/index.js';
import { freshDatabase, sharedMysql } from '../support/servers.js';
import { type Shop, startShop } from '../support/shop.js';
import { addProduct, get, namesOf, seed } from './support.js';

type Request = (admin: Shop['admin']) => PromiseLike<{ status: number; body: any }>;

// SQLite runs one transaction at a time, so only MySQL can interleave these.
describe('catalog writes on two replicas', () => {
  let proxy: TcpProxy;
  let first: Shop;
  let second: Shop;

  beforeAll(async () => {
    const url = await freshDatabase();
    proxy = await startProxy((await sharedMysql()).port);
    first = await startShop('mysql', { DATABASE_URL: proxy.route(url) });
    second = await startShop('mysql', { ...first.env, DATABASE_URL: url });
    const roots = [1, 2, 3, 4, 5, 6].map((id) => ({ id, name: `C${id}` }));
    await seed(first, roots);
  });

  afterAll(async () => {
    await Promise.all([first.stop(), second.stop()]);
    await proxy.stop();
  });

  /** Stops `early` between its checks and its `write`, until `late` is done or waits for it. */
  async function race(early: Request, write: string, late: Request) {
    const trap = proxy.intercept({ match: write, action: 'hold' });
    const earlyAnswer = Promise.resolve(early(first.admin));
    await trap.hit;
    let isAnswered = false;
    const lateAnswer = Promise.resolve(late(second.admin)).finally(() => (isAnswered = true));
    const waiting = `SELECT id FROM information_schema.processlist
      WHERE db = DATABASE() AND (info LIKE 'UPDATE catalog_guard%' OR info LIKE '%FOR UPDATE' OR info LIKE 'UPDATE _user_%')`;
    await vi.waitUntil(async () => isAnswered || (await second.sql(waiting)).length > 0, 30_000);
    trap.release();
    const answers = await Promise.all([earlyAnswer, lateAnswer]);
    return answers.map(({ status, body }) => body.code ?? status);
  }

  const move =
    (id: number, parentId: number): Request =>
    (admin) =>
      admin.patch(`/categories/${id}`).send({ parentId });
  const addChild =
    (parentId: number): Request =>
    (admin) =>
      admin.post('/categories').send({ name: 'Child', parentId });
  const remove =
    (id: number): Request =>
    (admin) =>
      admin.delete(`/categories/${id}`);

  it('lets one of "A under B" and "B under A" win', async () => {
    expect(await race(move(1, 2), 'UPDATE category', move(2, 1))).toEqual([200, 'category_cycle']);
    expect(namesOf((await get(second, '/categories/1')).path)).toEqual(['C2', 'C1']);
  });

  it('keeps a parent that is getting a child', async () => {
    const answers = await race(addChild(3), 'INSERT INTO category', remove(3));
    expect(answers).toEqual([201, 'category_has_children']);
  });

  it('gives no child to a parent that is being deleted', async () => {
    const answers = await race(remove(4), 'DELETE FROM category', addChild(4));
    expect(answers).toEqual([204, 'invalid_request']);
  });

  it('keeps a category that is getting a product', async () => {
    const product = { name: 'P', categoryIds: [5], variants: [{ sku: 'P', price: '1' }] };
    const add: Request = (admin) => admin.post('/products').send(product);
    const answers = await race(add, 'INSERT INTO product ', remove(5));
    expect(answers).toEqual([201, 'category_has_products']);
  });

  it('loses neither of two changes to one product', async () => {
    const { id } = await addProduct(first);
    const set =
      (changes: object): Request =>
      (admin) =>
        admin.patch(`/products/${id}`).send(changes);
    await race(set({ name: 'Both' }), 'UPDATE product', set({ vendor: 'Acme' }));
    expect(await get(second, `/products/${id}`)).toMatchObject({ name: 'Both', vendor: 'Acme' });
  });

  it.each([
    ['products', 'name', 'UPDATE product', { name: 'A', variants: [{ sku: 'two', price: '1' }] }],
    ['categories', 'name', 'UPDATE category', { name: 'A' }],
    ['users', 'displayName', 'UPDATE `user`', { username: 'ada', email: 'ada@shop.example' }],
  ])('refuses the second of two editors of %s', async (kind, field, write, fields) => {
    const { body, headers } = await first.admin.post(`/${kind}`).send(fields).expect(201);
    const set =
      (value: string): Request =>
      (admin) =>
        admin
          .patch(`/${kind}/${body.id}`)
          .set('If-Match', headers.etag!)
          .send({ [field]: value });
    expect(await race(set('First'), write, set('Second'))).toEqual([200, 'precondition_failed']);
  });

  const reprice =
    (sku: string, price: string): Request =>
    (admin) =>
      admin.patch('/variants').send({ items: [{ sku, price }] });

  it('loses neither a bulk price change nor a rename, whichever is first', async () => {
    const { id } = await addProduct(first, { variants: [{ sku: 'bulk', price: '1' }] });
    const rename =
      (name: string): Request =>
      (admin) =>
        admin.patch(`/products/${id}`).send({ name });
    const expectBoth = async (name: string, price: string) =>
      expect(await get(second, `/products/${id}`)).toMatchObject({ name, variants: [{ price }] });
    await race(rename('Early'), 'UPDATE product', reprice('bulk', '2'));
    await expectBoth('Early', '2.00');
    await race(reprice('bulk', '3'), 'INSERT INTO cache_tag', rename('Late'));
    await expectBoth('Late', '3.00');
  });

  it('sells a SKU while a bulk change of its price is about to commit', async () => {
    await addProduct(first, {
      variants: [{ sku: 'sold', price: '1', inventoryPolicy: 'continue' }],
    });
    const trap = proxy.intercept({ match: 'INSERT INTO cache_tag', action: 'hold' });
    const repricing = Promise.resolve(reprice('sold', '2')(first.admin));
    await trap.hit;
    const order = { items: [{ sku: 'sold', quantity: 1 }] };
    await second.service
      .post('/stock/deductions')
      .set('Idempotency-Key', 'k')
      .send(order)
      .expect(201);
    trap.release();
    expect((await repricing).body.updated).toBe(1);
  });

  it('never shows half of a change', async () => {
    const variants = (price: string) => [{ sku: 'whole', price }];
    const { id } = await addProduct(first, { name: 'Old', variants: variants('1') });
    const trap = proxy.intercept({ match: 'compare_at_price_e4', action: 'hold' });
    const reading = get(first, `/admin/products/${id}`);
    await trap.hit;
    const change = { name: 'New', variants: variants('2') };
    await second.admin.patch(`/products/${id}`).send(change).expect(200);
    trap.release();
    expect(await reading).toMatchObject({ name: 'Old', variants: variants('1.00') });
  });
});
