import { describe, expect, it } from 'vitest';
import { SalePrices } from '../../src/catalog/sale-prices/sale-prices.js';
import { SaleWarmer } from '../../src/sales/sale-warmer.js';
import { behindOurBack, get, unique } from '../catalog/support.js';
import type { Shop } from '../support/shop.js';
import { addSale, addStocked, COMING, fromNow, HOUR } from './support.js';

export function productsSuite(shop: Shop) {
  const salesOf = ({ variants }: any) => variants.map(({ sale }: any) => sale);

  describe('a product', () => {
    it('has the running sale in every answer, and keeps its regular price', async () => {
      const skus = ['a "quoted" \\ 茶', 'coming', 'plain'].map((stem) => unique(stem));
      const { id, path, sku } = await addStocked(
        shop.admin,
        { description: 'x'.repeat(2000) },
        skus,
      );
      const answers = async () => [
        await get(shop, path),
        await get(shop, `/admin${path}`),
        (await get(shop, '/products', { sku })).items[0],
        (await get(shop, '/products', { sort: 'newest', limit: 1 })).items[0],
        (await get(shop, '/admin/products', { sku })).items[0],
      ];
      // Often enough for the hit shortcut to learn each URL.
      for (let round = 0; round < 3; round++) await answers();

      await addSale(shop.admin, [skus[1]], COMING());
      const sale = await addSale(shop.admin, [sku]);
      const expected = [{ id: sale.id, price: '7.00', endsAt: sale.endsAt }, null, null];
      for (const product of await answers()) {
        expect([product.id, product.variants[0].price]).toEqual([id, '10.00']);
        expect(salesOf(product)).toEqual(expected);
      }
      const zipped = async () => (await shop.anyone.get(path)).headers['content-encoding'];
      await expect.poll(zipped).toBe('gzip');

      await shop.admin.patch(`/flash-sales/${sale.id}`).send({ endsAt: 'now' }).expect(200);
      for (const product of await answers()) expect(salesOf(product)).toEqual([null, null, null]);
    });

    it('can be sent back as it was read, and If-Match covers its sale', async () => {
      const { path, sku } = await addStocked(shop.admin);
      const patch = (etag: string, body: object) =>
        shop.admin.patch(path).set('If-Match', etag).send(body);
      const before = await shop.anyone.get(path);
      await addSale(shop.admin, [sku]);
      await patch(before.headers.etag, {}).expect(412);

      const admin = await shop.admin.get(`/admin${path}`);
      for (const read of [await shop.anyone.get(path), admin]) {
        const { body, headers } = await patch(read.headers.etag, read.body).expect(200);
        expect([body, headers.etag]).toEqual([admin.body, admin.headers.etag]);
      }
      const variants = [{ ...admin.body.variants[0], sku: unique('copy') }];
      const copy = await shop.admin.post('/products').send({ name: 'Copy', variants }).expect(201);
      expect(salesOf(copy.body)).toEqual([null]);
    });

    it('keeps text that looks like a variant as it is', async () => {
      const sku = unique('SKU');
      const text = `{"sku":"${sku}","price":"1","sale":null}`;
      const { id, path } = await addStocked(shop.admin, { description: text, tags: [text] }, [sku]);
      const options = '{"a":"b","sale":null}';
      await behindOurBack(
        shop,
        `UPDATE product_variant SET options = '${options}' WHERE product_id = ${id}`,
      );
      await addSale(shop.admin, [sku]);
      expect(await get(shop, path)).toMatchObject({
        description: text,
        tags: [text],
        variants: [{ sale: { price: '7.00' }, options: JSON.parse(options) }],
      });
    });

    it('is in memory before its sale starts, and stays there when sales are written', async () => {
      const [soon, later] = await Promise.all([addStocked(shop.admin), addStocked(shop.admin)]);
      await addSale(shop.admin, [later.sku], COMING());
      const { id } = await addSale(shop.admin, [soon.sku], { startsAt: fromNow(29_000) });
      // The first may join a run that began before the sale.
      for (let run = 0; run < 2; run++) await shop.app.get(SaleWarmer).run();
      const started = { startsAt: 'now', endsAt: fromNow(HOUR) };
      await shop.admin.patch(`/flash-sales/${id}`).send(started).expect(200);

      const first = await shop.anyone.get(soon.path);
      expect(first.headers['cache-status']).toContain('detail=memory');
      expect(salesOf(first.body)).toMatchObject([{ id }]);
      expect((await shop.anyone.get(later.path)).headers['cache-status']).toContain('fwd=miss');
    });

    it('is counted in the metrics by the status of its sale', async () => {
      await shop.app.get(SalePrices).current();
      const { text } = await shop.admin.get('/metrics').expect(200);
      for (const status of ['running', 'scheduled']) {
        const { items } = await get(shop, '/admin/flash-sales', { status });
        expect(text).toContain(`catalog_flash_sales{status="${status}"} ${items.length}\n`);
      }
    });
  });
}
