import { afterEach, expect, it, vi } from 'vitest';
import { ProductStore } from '../../src/catalog/products/product-store.js';
import { Database } from '../../src/platform/database/database.js';
import { DatabaseBusy } from '../../src/platform/database/database-health.js';
import { IndexWriter } from '../../src/search/following/index-writer.js';
import { ProductFollower } from '../../src/search/following/product-follower.js';
import { StockFollower } from '../../src/search/following/stock-follower.js';
import { isStale } from '../cache/support.js';
import { addCategory, addProduct, get, namesOf, seed, unique } from '../catalog/support.js';
import { addSale, addStocked, order } from '../sales/support.js';
import type { Shop } from '../support/shop.js';
import { eventually, gate } from '../support/steps.js';
import { count, found, holdRebuild, invalidate, post, reportOf, search } from './shop-support.js';

export function freshnessTests(shops: Shop[]) {
  afterEach(() => void vi.restoreAllMocks());

  const foundOnAll = async (query: object, names: string[]) => {
    for (const shop of shops) expect(await found(shop, query)).toEqual(names);
  };

  /** Each kind of write, with a search and a list on every replica straight after it. */
  async function expectWritesToShow({ stale }: { stale: boolean }) {
    const [shop] = shops as [Shop];
    const parentId = await addCategory(shop, 'Parent');
    const categoryId = await addCategory(shop, 'Child', { parentId });
    const shows = async (...cards: [name: string, price: string][]) => {
      for (const { anyone } of shops.toReversed()) {
        const answer = await anyone.get('/search').query({ categoryId: parentId }).expect(200);
        expect(answer.body.items.map((card: any) => [card.name, card.minPrice])).toEqual(cards);
        expect(isStale(answer)).toBe(stale);
        // Three times, so that the last is answered ahead of the router.
        for (let n = 0; n < 3; n++) {
          const list = await anyone.get('/products').query({ categoryId: parentId }).expect(200);
          expect(list.body.items.map((p: any) => [p.name, p.variants[0].price])).toEqual(cards);
          expect(isStale(list)).toBe(false);
        }
      }
    };
    const patch = (path: string, body: object) => shop.admin.patch(path).send(body).expect(200);

    await shows();
    const { id, variants } = await addProduct(shop, { name: 'Made', categoryIds: [categoryId] });
    await shows(['Made', '10.00']);
    await patch(`/products/${id}`, { name: 'Renamed' });
    await shows(['Renamed', '10.00']);
    await patch('/variants', { items: [{ sku: variants[0].sku, price: '7' }] });
    await shows(['Renamed', '7.00']);
    for (const [path, field] of [
      [`/products/${id}`, 'listed'],
      [`/categories/${categoryId}`, 'visible'],
    ] as const) {
      await patch(path, { [field]: false });
      await shows();
      await patch(path, { [field]: true });
      await shows(['Renamed', '7.00']);
    }
    await shop.admin.delete(`/products/${id}`).expect(204);
    await shows();
  }

  it('the next search on any replica shows each kind of write, with no rebuild', async () => {
    await Promise.all(shops.map((shop) => search(shop)));
    const before = shops.map(reportOf);
    await expectWritesToShow({ stale: false });
    for (const [at, { builds, productsRead }] of shops.map(reportOf).entries()) {
      expect(builds).toBe(before[at]!.builds);
      expect(productsRead - before[at]!.productsRead).toBeLessThan(10);
    }
  });

  it('it does during a rebuild too, when lists come from SQL', async () => {
    const finish = await holdRebuild(shops);
    await expectWritesToShow({ stale: true });
    await shops[0]!.anyone.get('/health/ready').expect(200);
    await finish();
    await Promise.all(shops.map((shop) => search(shop)));
  });

  it('a search waits for a rebuild that has just begun', async () => {
    const shop = shops.at(-1)!;
    const { id } = await addProduct(shop);
    const name = unique('Unannounced');
    await search(shop);
    await shop.sql('UPDATE product SET name = ? WHERE id = ?', [name, id]);
    const finish = await holdRebuild([shop], { isOverdue: false });
    const catchUp = vi.spyOn(shop.app.get(ProductFollower), 'catchUp');
    const answer = found(shop, { q: name });
    await vi.waitUntil(() => catchUp.mock.calls.length > 0);
    await finish();
    expect(await answer).toEqual([name]);
  });

  it("a rebuild's older copy of a product does not replace a newer one", async () => {
    const shop = shops.at(-1)!;
    const { id } = await addProduct(shop);
    await search(shop);
    const database = shop.app.get(Database);
    const snapshot = database.snapshot.bind(database);
    const [read, held] = [gate(), gate()];
    let isHeld = false;
    vi.spyOn(database, 'snapshot').mockImplementation(async (work) => {
      const result: any = await snapshot(work);
      if (isHeld || !(result?.products?.size > 1)) return result;
      isHeld = true;
      read.open();
      return held.opened.then(() => result);
    });
    await invalidate(shop);
    const follower = shop.app.get(ProductFollower);
    await follower.catchUp();
    await read.opened;

    const name = unique('Newer');
    await shop.admin.patch(`/products/${id}`).send({ name }).expect(200);
    const caughtUp = follower.catchUp();
    // Long enough for the rename to be applied, if it did not wait its turn.
    await get(shop, '/admin/products');
    await get(shop, '/admin/products');
    held.open();
    await caughtUp;
    expect(await found(shop, { q: name })).toEqual([name]);
  });

  it('a write that could not be read is marked stale, and is not forgotten', async () => {
    const shop = shops.at(-1)!;
    await search(shop);
    const failing = vi.spyOn(shop.app.get(Database), 'snapshot');
    failing.mockRejectedValue(new DatabaseBusy());
    const { name } = await addProduct(shop);
    const { failures } = reportOf(shop);
    expect(isStale(await shop.anyone.get('/search').expect(200))).toBe(true);
    expect(reportOf(shop).failures).toBeGreaterThan(failures);
    failing.mockRestore();
    expect(await found(shop, { q: name })).toEqual([name]);
  });

  it('a failure of any kind leaves lists to SQL', async () => {
    const shop = shops.at(-1)!;
    vi.spyOn(shop.app.get(IndexWriter), 'reload').mockRejectedValue(new TypeError('Unforeseen'));
    const { name } = await addProduct(shop);
    expect(namesOf((await get(shop, '/products', { q: name })).items)).toEqual([name]);
    expect(isStale(await shop.anyone.get('/search').expect(200))).toBe(true);
  });

  it('a list that SQL made from old keys does not outlive the rebuild', async () => {
    const shop = shops.at(-1)!;
    const { id, name } = await addProduct(shop);
    const vendor = unique('Unkeyed');
    await shop.sql('UPDATE product SET vendor = ? WHERE id = ?', [vendor, id]);
    const list = async () => namesOf((await get(shop, '/products', { q: vendor })).items);
    const finish = await holdRebuild([shop]);
    expect(await list()).toEqual([]);
    await finish();
    expect(await list()).toEqual([name]);
  });

  it('a sale whose quota is used up gives way to the regular price, unless it is exclusive', async () => {
    const { admin } = shops[0]!;
    const vendor = unique('Limited');
    const sell = async (exclusive: boolean) => {
      const { sku } = await addStocked(admin, { vendor });
      const { id } = await addSale(admin, [{ sku, quota: 1 }], { exclusive });
      return () => order(admin, { sku, flashSaleId: id }).expect(201);
    };
    const buyers = [await sell(true), await sell(false)];
    const offers = async () => {
      const { items } = await search(shops.at(-1)!, { vendor });
      return items.map((card: any) => `${card.minPrice} ${card.inStock}`);
    };
    await eventually(offers).toEqual(['7.00 true', '7.00 true']);
    for (const buy of buyers) await buy();
    await eventually(offers).toEqual(['10.00 true', '7.00 false']);
  });

  it('an import of more products than one read takes shows whole', async () => {
    const vendor = unique('Importer');
    const rows = Array.from(
      { length: 600 },
      (_, n) => `${vendor}-${n},Bolt,${vendor},${vendor}${n},1`,
    );
    const file = ['Handle,Title,Vendor,Variant SKU,Variant Price', ...rows].join('\n');
    await shops[0]!.admin.post('/imports/products').type('text/csv').send(file).expect(200);
    for (const shop of shops) expect(await search(shop, { vendor })).toMatchObject({ total: 600 });
    await shops[0]!.sql('DELETE FROM product WHERE vendor = ?', [vendor]);
    await invalidate(shops[0]!, { tags: ['product'] });
    await foundOnAll({ vendor }, []);
  });

  it('a write to one product sends no other list to the database', async () => {
    const shop = shops.at(-1)!;
    const product = (name: string, categoryId: number, price: string) => {
      return { name, slug: name, categoryIds: [categoryId], variants: [{ sku: name, price }] };
    };
    await seed(
      shop,
      [{ id: 900 }, { id: 901 }],
      [
        product('l1', 900, '1'),
        product('l2', 900, '2'),
        product('l3', 900, '3'),
        product('l4', 901, '4'),
      ],
    );
    await search(shop);
    const first = 'categoryId=900&sort=price&limit=1';
    const others = [first, 'categoryId=901', 'q=l4', 'sku=l1&sku=l4', 'slug=l4', 'limit=3'];
    const list = async (query: string) => namesOf((await get(shop, `/products?${query}`)).items);
    const before = await Promise.all(others.map(list));
    const reprice = (price: string) =>
      shops[0]!.admin
        .patch('/variants')
        .send({ items: [{ sku: 'l3', price }] })
        .expect(200);

    await reprice('5');
    const loads = vi.spyOn(shop.app.get(ProductStore), 'findByIds');
    expect(await Promise.all(others.map(list))).toEqual(before);
    expect(loads).not.toHaveBeenCalled();
    // It was not on the page, and now takes its first place.
    await reprice('0.5');
    expect(await list(first)).toEqual(['l3']);

    expect(await list('sku=l1&sku=l5')).toEqual(['l1']);
    await addProduct(shops[0]!, product('l5', 901, '5'));
    expect(await list('sku=l1&sku=l5')).toEqual(['l1', 'l5']);
  });

  it('stock flags follow the feed, and are what /availability says', async () => {
    const [shop] = shops as [Shop];
    const vendor = unique('Stocked');
    const policies = ['deny', 'continue', 'untracked'];
    const product = (name: string) => {
      return { name, vendor, variants: [{ sku: name, price: '1', inventoryPolicy: name }] };
    };
    await seed(shop, [], policies.map(product));
    await foundOnAll({ vendor, inStock: true, sort: 'name' }, ['continue', 'untracked']);
    // Without this, the scan would cover for the feed.
    for (const { app } of shops)
      vi.spyOn(app.get(StockFollower) as any, 'scan').mockResolvedValue('');
    const expectSoldOut = async (names: string[]) => {
      for (const each of shops) {
        await eventually(() => found(each, { vendor, inStock: false })).toEqual(names);
      }
      const available = Object.fromEntries(policies.map((sku) => [sku, !names.includes(sku)]));
      await eventually(() => get(shop, '/availability', { sku: policies })).toEqual(available);
    };
    await count(shop, { deny: 1 });
    await expectSoldOut([]);
    await post(shop, '/stock/reservations', {
      items: policies.map((sku) => ({ sku, quantity: 1 })),
    });
    await expectSoldOut(['deny']);

    vi.restoreAllMocks();
    await shop.sql("UPDATE stock_item SET on_hand = 9 WHERE sku = 'deny'");
    await expectSoldOut([]);
  });

  it('stock is read whole when its events are gone', async () => {
    const shop = shops.at(-1)!;
    const { name, variants } = await addProduct(shop);
    await search(shop);
    const follower: any = shop.app.get(StockFollower);
    await follower.updating;
    await shop.sql('UPDATE stock_item SET on_hand = 1 WHERE sku = ?', [variants[0].sku]);
    Object.assign(follower, { cursor: '1-restored', updatedAt: -Infinity, scannedTo: '\uffff' });
    expect(await found(shop, { q: name, inStock: true })).toEqual([name]);
  });

  // Last, since later products would get ids above the highest of these.
  it('an invalidation finds a row that SQL gave any id, and any JSON', async () => {
    const [shop] = shops as [Shop];
    const { id: reused } = await addProduct(shop);
    await addProduct(shop);
    await shop.admin.delete(`/products/${reused}`).expect(204);
    await Promise.all(shops.map((each) => search(each)));
    for (const id of [reused, 5000, 2 ** 50]) {
      const change = async (names: string[], ...statements: string[]) => {
        for (const sql of statements) await shop.sql(sql);
        await invalidate(shop, { tags: [`product:${id}`] });
        await foundOnAll({ q: 'bysql' }, names);
      };
      await change(
        ['BySql'],
        `INSERT INTO product (id, name) VALUES (${id}, 'BySql')`,
        `INSERT INTO product_content (product_id, tags, images) VALUES (${id}, '[1,null]', '[null]')`,
        `INSERT INTO product_extra (product_id, attributes) VALUES (${id}, '{"a":1,"b":[{}]}')`,
        `INSERT INTO product_variant (product_id, sku, options) VALUES (${id}, 'odd', '{"a":[]}')`,
      );
      await change([], `DELETE FROM product WHERE id = ${id}`);
    }
  });
}
