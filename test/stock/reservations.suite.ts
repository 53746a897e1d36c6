import { expect, onTestFinished, test, vi } from 'vitest';
import { ExpirySweeper } from '../../src/stock/expiry-sweeper.js';
import { StockService } from '../../src/stock/stock.service.js';
import type { Shop } from '../support/shop.js';
import { eventually, times } from '../support/steps.js';
import { passTime, register, retire, stockOf } from './support.js';

export function reservations(shop: Shop) {
  test('a reservation holds its units for 15 minutes, and a confirmation sells them', async () => {
    const stock = stockOf(shop);
    await register(shop, { lamp: 2, bulb: 5 });
    const { status, body } = await stock.reserve({ lamp: 2, bulb: 1 }, { reference: 'cart 1' });
    expect([status, body.status]).toEqual([201, 'held']);
    expect(Date.parse(body.expiresAt) - Date.parse(body.createdAt)).toBe(900_000);
    expect((await stock.deduct({ lamp: 1 })).status).toBe(409);

    const items = [
      { sku: 'lamp', quantity: 2, allocations: [{ location: 'default', quantity: 2 }] },
      { sku: 'bulb', quantity: 1, allocations: [{ location: 'default', quantity: 1 }] },
    ];
    expect((await stock.get(`reservations/${body.id}`)).body).toEqual({ ...body, items });
    const confirmed = await stock.step(body.id, 'confirm');
    expect(confirmed.body).toEqual({ ...body, items, status: 'confirmed' });
    expect(await stock.level('lamp')).toEqual([0, 0]);
  });

  test('after a confirmation, a replay of the reservation and its release change nothing', async () => {
    const stock = stockOf(shop);
    await register(shop, { rug: 3 });
    const first = await stock.reserve({ rug: 1 }, { key: 'rug' });
    await stock.step(first.body.id, 'confirm');
    const again = await stock.reserve({ rug: 1 }, { key: 'rug' });
    expect([again.replayed, again.body]).toEqual([true, first.body]);
    expect((await stock.step(first.body.id, 'release')).body.code).toBe('reservation_confirmed');
    expect(await stock.level('rug')).toEqual([2, 0]);
  });

  test.each([
    ['confirmed', { confirm: 200, release: 409, extend: 409 }, 0],
    ['released', { confirm: 409, release: 200, extend: 409 }, 1],
    ['expired', { confirm: 409, release: 200, extend: 409 }, 1],
  ])('once %s, the steps answer %o', async (status, expected, left) => {
    const stock = stockOf(shop);
    for (const [step, httpStatus] of Object.entries(expected)) {
      const sku = `${status} ${step}`;
      await register(shop, { [sku]: 1 });
      const { id } = (await stock.reserve({ [sku]: 1 })).body;
      if (status === 'expired') passTime(shop, 900);
      else await stock.step(id, status === 'confirmed' ? 'confirm' : 'release');
      expect(
        await stock.step(id, step, step === 'release' ? {} : { ttlSeconds: 60 }),
      ).toMatchObject({
        status: httpStatus,
        body: httpStatus === 200 ? { status } : { code: `reservation_${status}` },
      });
      expect(await stock.level(sku)).toEqual([left, 0]);
    }
  });

  test('an extension counts from now', async () => {
    const stock = stockOf(shop);
    await register(shop, { slow: 1 });
    const { id } = (await stock.reserve({ slow: 1 }, { ttlSeconds: 60 })).body;
    const status = async () => (await stock.get(`reservations/${id}`)).body.status;
    passTime(shop, 50);
    expect((await stock.step(id, 'extend', { ttlSeconds: 60 })).status).toBe(200);
    passTime(shop, 59);
    expect(await status()).toBe('held');
    passTime(shop, 1);
    expect(await status()).toBe('expired');
  });

  test('expired units return with nobody asking, in a sweep that starts within a second', async () => {
    const stock = stockOf(shop);
    await register(shop, { forgotten: 1 });
    await stock.reserve({ forgotten: 1 }, { ttlSeconds: 60 });
    // The sweeper starts again on a timer that gets one second, and no more.
    const { job } = shop.app.get(ExpirySweeper);
    await job.stop();
    onTestFinished(() => job.start());
    passTime(shop, 60);
    vi.useFakeTimers({ toFake: ['setInterval'] });
    job.start();
    vi.advanceTimersByTime(1000);
    vi.useRealTimers();
    await eventually(() => stock.level('forgotten')).toEqual([1, 0]);
    expect((await stock.deduct({ forgotten: 1 })).status).toBe(201);
  });

  test('more reservations than one sweep reads all expire', async () => {
    await register(shop, { rush: 1200 });
    const items = [{ sku: 'rush', quantity: 1 }];
    const request = { kind: 'reservation', items, ttlSeconds: 5 } as const;
    await Promise.all(
      times(1200, (n) => shop.app.get(StockService).apply(`rush ${n}`, request, null)),
    );
    passTime(shop, 5);
    await eventually(() => stockOf(shop).level('rush')).toEqual([1200, 0]);
  });

  test('an unknown reservation is 404, and so is the id of a deduction', async () => {
    const stock = stockOf(shop);
    await register(shop, { plain: 1 });
    const { id } = (await stock.deduct({ plain: 1 })).body;
    for (const answer of [
      await stock.get('reservations/999999'),
      await stock.step(id, 'release'),
    ]) {
      expect(answer).toMatchObject({ status: 404, body: { code: 'reservation_not_found' } });
    }
  });

  test('a SKU cannot be retired while it is held, and keeps its ledger afterwards', async () => {
    const stock = stockOf(shop);
    await register(shop, { old: 5, older: 5 });
    const sale = await stock.deduct({ old: 1 }, { key: 'old' });
    const { id } = (await stock.reserve({ old: 1 })).body;
    await expect(retire(shop, 'older', 'old')).rejects.toMatchObject({ code: 'sku_reserved' });
    expect(await stock.level('older')).toEqual([5, 0]);

    await stock.step(id, 'release');
    await retire(shop, 'older', 'old');
    expect((await stock.get('items/old')).status).toBe(404);
    expect((await stock.adjust({ old: 1 })).status).toBe(404);
    expect(await stock.all('items', { sku: 'old' })).toEqual([]);
    expect((await stock.deduct({ old: 1 }, { key: 'old' })).body).toEqual(sale.body);
    expect(await stock.all('movements', { sku: 'old' })).toHaveLength(4);

    await register(shop, { old: 99 });
    expect(await stock.level('old')).toEqual([4, 0]);
  });

  test('a variant or a product with held reservations cannot be removed', async () => {
    const stock = stockOf(shop);
    const variants = ['hat-s', 'hat-m'].map((sku) => ({ sku, price: '9' }));
    const product = await shop.admin.post('/products').send({ name: 'Hat', variants }).expect(201);
    const path = `/products/${product.body.id}`;
    await stock.count({ 'hat-s': 1 });
    const { id } = (await stock.reserve({ 'hat-s': 1 })).body;
    await shop.admin
      .patch(path)
      .send({ variants: variants.slice(1) })
      .expect(409);
    await shop.admin.delete(path).expect(409);
    await stock.step(id, 'confirm');
    await shop.admin.delete(path).expect(204);
    expect(await stock.all('movements', { sku: 'hat-s' })).toHaveLength(3);
  });
}
