import { describe, expect, it } from 'vitest';
import { get, seed, unique } from '../catalog/support.js';
import type { Shop } from '../support/shop.js';
import { addSale, addStocked, COMING, fromNow, HOUR, MINUTE, order, postSale } from './support.js';

export function routesSuite(shop: Shop) {
  const patch = (id: number, body: object) => shop.admin.patch(`/flash-sales/${id}`).send(body);
  const codeOf = ({ status, body }: { status: number; body: any }) => [status, body.code];

  describe('the routes', () => {
    it('list every bad line, and write nothing', async () => {
      const [{ sku }, yen] = await Promise.all([
        addStocked(shop.admin),
        addStocked(shop.admin, { currency: 'JPY' }),
      ]);
      const before = await get(shop, '/admin/flash-sales');
      const { body } = await postSale(shop.admin, [
        sku,
        sku,
        { sku: yen.sku, price: '7.50' },
        { sku: 'number', price: 7 },
        { sku: 'none', quota: 0 },
        'unknown',
      ]).expect(400);
      expect(body.errors.map(({ field, code }: any) => `${field} ${code}`).sort()).toEqual([
        'items.1.sku invalid_request',
        'items.2.price invalid_request',
        'items.3.price invalid_request',
        'items.4.quota invalid_request',
        'items.5.sku sku_not_found',
      ]);
      expect(body.detail).toContain('JPY');
      expect(codeOf(await postSale(shop.admin, [sku, 'unknown']))).toEqual([404, 'sku_not_found']);

      for (const [field, fields] of [
        ['endsAt', { startsAt: fromNow(2 * HOUR) }],
        ['endsAt', { endsAt: fromNow(-MINUTE) }],
        ['startsAt', { startsAt: '2030-01-01T09:00:00' }],
        ['startsAt', { startsAt: '2030-02-30T09:00:00Z' }],
        ['endsAt', { endsAt: '9999-12-31T23:59:59-05:00' }],
        ['items', { items: [] }],
        ['name', { name: ' ' }],
      ] as const) {
        const refusal = await postSale(shop.admin, [sku], fields).expect(400);
        expect(refusal.body.errors, JSON.stringify(fields)).toMatchObject([{ field }]);
      }
      expect(await get(shop, '/admin/flash-sales')).toEqual(before);
    });

    it.concurrent('schedule a sale, show it to each audience, and count its units', async () => {
      const [open, draft, unlisted] = await Promise.all(
        [{}, { published: false }, { listed: false }].map((each) => addStocked(shop.admin, each)),
      );
      const items = [{ sku: open.sku, quota: 3, perCustomer: 3 }, draft.sku, unlisted.sku];
      const sale = await addSale(shop.admin, items, { endsAt: '2099-01-01T01:00:00+01:00' });
      const terms = { sku: open.sku, productId: open.id, price: '7.00', currency: 'USD' };
      const shown = { ...terms, quota: 3, perCustomer: 3, soldOut: false };
      expect(sale).toMatchObject({
        status: 'running',
        endsAt: '2099-01-01T00:00:00.000Z',
        exclusive: false,
        items: [{ ...shown, held: 0, sold: 0, remaining: 3 }, { remaining: null }, {}],
      });
      const path = `/flash-sales/${sale.id}`;
      expect(await get(shop, path)).toEqual({ ...sale, items: [shown] });
      expect((await get(shop, '/flash-sales')).items).toContainEqual({ ...sale, items: [shown] });

      const line = { sku: open.sku, flashSaleId: sale.id };
      await order(shop.service, { ...line, quantity: 2 }).expect(201);
      const hold = await order(shop.service, line, { path: 'reservations' }).expect(201);
      const counts = { held: 1, sold: 2, remaining: 0, soldOut: true };
      expect((await get(shop, `/admin${path}`)).items[0]).toMatchObject(counts);

      const soldOutAfterASecond = async () => {
        await get(shop, path);
        await new Promise((resolve) => setTimeout(resolve, 1000));
        return (await get(shop, path)).items[0].soldOut;
      };
      expect(await soldOutAfterASecond()).toBe(true);
      await shop.service.post(`/stock/reservations/${hold.body.id}/release`).expect(200);
      expect(await soldOutAfterASecond()).toBe(false);

      await shop.admin.patch(draft.path).send({ published: true }).expect(200);
      expect((await get(shop, path)).items).toHaveLength(2);
    });

    it.concurrent('give a SKU to one sale at a time, also in a race', async () => {
      const { sku } = await addStocked(shop.admin);
      const racers = await Promise.all(
        Array.from({ length: 6 }, () => postSale(shop.admin, [sku])),
      );
      const [winner, ...others] = racers.sort((a, b) => a.status - b.status);
      expect(others.map(codeOf)).toEqual(Array(5).fill([409, 'sale_overlaps']));

      const { id, endsAt } = winner.body;
      const next = await addSale(shop.admin, [sku], {
        startsAt: endsAt,
        endsAt: fromNow(3 * HOUR),
      });
      const extended = await patch(id, { endsAt: fromNow(2 * HOUR) }).expect(409);
      expect(extended.body.errors).toMatchObject([{ code: 'sale_overlaps', flashSaleId: next.id }]);
    });

    it.concurrent('let a mispriced sale be ended, and made again with the same times', async () => {
      const { sku } = await addStocked(shop.admin);
      const { id, startsAt, endsAt } = await addSale(shop.admin, [{ sku, price: '0.07' }]);
      await patch(id, { endsAt: 'now' }).expect(200);
      await addSale(shop.admin, [sku], { startsAt, endsAt });
    });

    it.concurrent('change anything before the start, and delete', async () => {
      const { skus } = await addStocked(shop.admin, {}, [unique('A'), unique('B')]);
      const sale = await addSale(shop.admin, [{ sku: skus[0], quota: 5 }], COMING());
      expect((await patch(sale.id, sale).expect(200)).body).toEqual(sale);

      const items = skus.map((sku) => ({ sku, price: '6' }));
      const changes = { name: 'Other', exclusive: true, startsAt: fromNow(HOUR) };
      await patch(sale.id, { ...changes, items }).expect(200);
      await patch(sale.id, { items: [{ sku: skus[1], quota: 1 }] }).expect(200);
      const path = `/flash-sales/${sale.id}`;
      expect(await get(shop, path)).toMatchObject({
        ...changes,
        status: 'scheduled',
        items: [
          { price: '6.00', quota: null },
          { price: '6.00', quota: 1 },
        ],
      });
      await patch(sale.id, { endsAt: fromNow(MINUTE) }).expect(400);

      await shop.admin.delete(path).expect(204);
      for (const gone of [shop.anyone.get(path), shop.admin.delete(path), patch(sale.id, {})]) {
        expect(codeOf(await gone)).toEqual([404, 'flash_sale_not_found']);
      }
    });

    it.concurrent('after the start, only raise a quota or move the end', async () => {
      const { skus, sku } = await addStocked(shop.admin, {}, [unique('A'), unique('B')]);
      const sale = await addSale(shop.admin, [{ sku, quota: 5, perCustomer: 2 }, skus[1]]);
      const withFirst = (fields: object) => ({
        items: [{ ...sale.items[0], ...fields }, sale.items[1]],
      });
      for (const changes of [
        { name: 'Other' },
        { exclusive: true },
        { startsAt: fromNow(MINUTE) },
        withFirst({ price: '6' }),
        withFirst({ quota: 4 }),
        withFirst({ perCustomer: 3 }),
        { items: [sale.items[0]] },
      ]) {
        expect(codeOf(await patch(sale.id, changes)), JSON.stringify(changes)).toEqual([
          409,
          'sale_started',
        ]);
      }
      const deletion = await shop.admin.delete(`/flash-sales/${sale.id}`);
      expect(codeOf(deletion)).toEqual([409, 'sale_started']);
      expect((await patch(sale.id, sale).expect(200)).body).toEqual(sale);
      const bare = { items: skus.map((sku) => ({ sku, price: '7' })) };
      expect((await patch(sale.id, bare).expect(200)).body).toEqual(sale);

      const endsAt = fromNow(2 * HOUR);
      expect((await patch(sale.id, { endsAt, items: [{ sku, quota: 9 }] })).body).toMatchObject({
        endsAt,
        items: [{ quota: 9, perCustomer: 2, remaining: 9 }, { quota: null }],
      });

      const asked = Date.now();
      const { body: ended } = await patch(sale.id, { endsAt: fromNow(-MINUTE) }).expect(200);
      expect(ended.status).toBe('ended');
      expect(Date.parse(ended.endsAt)).toBeGreaterThanOrEqual(asked);
      await shop.anyone.get(`/flash-sales/${sale.id}`).expect(404);
      expect(await get(shop, `/admin/flash-sales/${sale.id}`)).toEqual(ended);
      expect(codeOf(await patch(sale.id, { endsAt }))).toEqual([409, 'sale_ended']);
    });

    it.concurrent(
      'keep a sale whose SKU has left the catalog, and its price when it returns',
      async () => {
        const { sku, path } = await addStocked(shop.admin);
        const { id } = await addSale(shop.admin, [sku]);
        const renamed = { variants: [{ sku: `${sku}-2`, price: '10' }] };
        expect((await shop.admin.patch(path).send(renamed)).body.variants[0].sale).toBeNull();
        expect((await get(shop, `/flash-sales/${id}`)).items).toEqual([]);
        const sale = await get(shop, `/admin/flash-sales/${id}`);
        expect(sale.items).toMatchObject([{ sku, productId: null, soldOut: true }]);
        await patch(id, sale).expect(200);

        await shop.admin.delete(path).expect(204);
        const heir = await addStocked(shop.admin, {}, [sku]);
        expect((await get(shop, heir.path)).variants[0].sale).toMatchObject({ id, price: '7.00' });
      },
    );

    it.concurrent('keep a SKU in the currency of its sale until that has ended', async () => {
      const { sku, path } = await addStocked(shop.admin);
      const { id } = await addSale(shop.admin, [sku]);
      const inYen = { currency: 'JPY', variants: [{ sku, price: '2000' }] };
      expect(codeOf(await shop.admin.patch(path).send(inYen))).toEqual([409, 'sku_in_sale']);
      await shop.admin.delete(path).expect(204);
      const moveToYen = () => shop.admin.post('/products').send({ name: sku, ...inYen });
      expect(codeOf(await moveToYen())).toEqual([409, 'sku_in_sale']);
      await patch(id, { endsAt: 'now' }).expect(200);
      await moveToYen().expect(201);
    });

    it('page by start, filter by status, and end a page at 5,000 items', async () => {
      const skus = Array.from({ length: 2600 }, (_, n) => `many-${n}`);
      const half = (from: number) => ({
        name: 'Many',
        variants: skus.slice(from, from + 1300).map((sku) => ({ sku, price: '10' })),
      });
      await seed(shop, [], [half(0), half(1300)]);
      const onDay = (day: number) => ({
        startsAt: `2090-01-0${day}T00:00:00Z`,
        endsAt: `2090-01-0${day}T12:00:00Z`,
      });
      const later = await addSale(shop.admin, skus, onDay(2));
      const sooner = await addSale(shop.admin, skus, onDay(1));

      async function pagesOf(path: string, query: object) {
        const pages: any[][] = [];
        for (let cursor; cursor !== null;) {
          const page: any = await get(shop, path, { ...query, cursor });
          pages.push(page.items);
          cursor = page.nextCursor;
        }
        return pages;
      }
      const lastIds = (await pagesOf('/flash-sales', {})).map((page) => page.at(-1).id);
      expect(lastIds).toEqual([sooner.id, later.id]);
      for (const { id } of [sooner, later]) await shop.admin.delete(`/flash-sales/${id}`);

      const all = (await get(shop, '/admin/flash-sales')).items;
      expect((await pagesOf('/admin/flash-sales', { limit: 2 })).flat()).toEqual(all);
      for (const status of ['scheduled', 'running', 'ended']) {
        const expected = all.filter((sale: any) => sale.status === status);
        expect(expected).not.toEqual([]);
        expect((await get(shop, '/admin/flash-sales', { status })).items).toEqual(expected);
      }
      for (const query of ['status=ended', 'cursor=x', 'sort=name']) {
        await shop.anyone.get(`/flash-sales?${query}`).expect(400);
      }
    });

    it('refuse more items than every replica should keep in memory', async () => {
      const { sku } = await addStocked(shop.admin);
      const { id } = await addSale(shop.admin, [sku], COMING());
      const digits = `(${Array.from({ length: 224 }, (_, n) => `SELECT ${n} AS n`).join(' UNION ')})`;
      await shop.sql(`INSERT INTO stock_sale_item (sku, sale_id, position, price, currency)
        SELECT a.n * 1000 + b.n, ${id}, 1, '1', 'USD' FROM ${digits} a, ${digits} b`);
      const refusal = await postSale(shop.admin, [sku]);
      await shop.sql('DELETE FROM stock_sale_item WHERE sale_id = ? AND position = 1', [id]);
      expect(codeOf(refusal)).toEqual([409, 'too_many_sale_items']);
    });
  });
}
