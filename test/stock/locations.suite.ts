import { beforeAll, expect, test } from 'vitest';
import { Database } from '../../src/platform/database/database.js';
import { SkuRegistry } from '../../src/stock/index.js';
import { foldLedger } from '../../src/stock/retention/fold-ledger.js';
import type { Shop } from '../support/shop.js';
import { times } from '../support/steps.js';
import { retainNothing, findings, linesOf, register, retire, stockOf } from './support.js';

type Spread = Record<string, number>;

export function locations(shop: Shop) {
  const add = (code: string, priority?: number) =>
    stockOf(shop).post('locations', { code, name: code, priority });
  const remove = (code: string) => shop.service.delete(`/stock/locations/${code}`);
  const count = (items: object[], rest = {}) =>
    stockOf(shop).post('counts', { items, ...rest }, crypto.randomUUID());

  async function stocked(sku: string, spread: Spread, policy?: 'continue') {
    await register(shop, { [sku]: 0 }, policy);
    const items = Object.entries(spread).map(([location, onHand]) => ({ sku, location, onHand }));
    expect((await count(items)).status).toBe(201);
  }

  /** One figure of a SKU, at the locations where it is not 0. */
  async function spreadOf(sku: string, figure = 'onHand') {
    const { body } = await stockOf(shop).get(`items/${sku}`);
    const pairs = body.locations.map((level: any) => [level.location, level[figure]]);
    expect(pairs.reduce((sum: number, [, n]: any) => sum + n, 0)).toBe(body[figure]);
    return Object.fromEntries(pairs.filter(([, n]: any) => n !== 0));
  }

  const takenBy = ({ body }: { body: any }) =>
    body.items.map(({ allocations }: any) =>
      allocations.map((each: any) => `${each.quantity} ${each.location}`).join(),
    );

  beforeAll(async () => {
    await add('west', 2);
    await add('east', 1);
  });

  test('a location is made, changed, and deleted once it is empty', async () => {
    const stock = stockOf(shop);
    expect((await add('barn')).body).toEqual({ code: 'barn', name: 'barn', priority: 3 });
    expect([(await add('barn')).body.code, (await add('a b')).status]).toEqual([
      'location_exists',
      400,
    ]);
    const change = (body: object) => shop.service.patch('/stock/locations/barn').send(body);
    await change({ code: 'barn', priority: -1 }).expect(200);
    await change({ code: 'shed' }).expect(400);
    const codes = (await stock.get('locations')).body.items.map(({ code }: any) => code);
    expect(codes).toEqual(['barn', 'default', 'east', 'west']);

    await stocked('hay', { barn: 1 });
    await stocked('straw', { barn: 4 });
    await retire(shop, 'straw');
    await remove('barn').expect(409, /location_not_empty/);
    const { id } = (await stock.deduct({ hay: 1 }, { awaitsShipment: true })).body;
    await remove('barn').expect(409);
    await stock.follow(id, 'shipments', { hay: 1 });
    await remove('barn').expect(204);
    await remove('barn').expect(404);
    await remove('default').expect(409);

    await stock.follow(id, 'returns', { hay: 1 });
    await register(shop, { straw: 0 });
    expect([await spreadOf('hay'), await spreadOf('straw')]).toEqual([
      { default: 1 },
      { default: 4 },
    ]);
  });

  test('2 here and 2 there: an order of 3 is split, and a cancellation goes back', async () => {
    const stock = stockOf(shop);
    await stocked('split', { east: 2, west: 2 });
    expect((await stock.deduct({ split: 3 }, { split: false })).body.shortages).toEqual([
      { sku: 'split', requested: 3, available: 2 },
    ]);
    expect((await stock.deduct({ split: 3 }, { locations: ['west'] })).status).toBe(409);
    const order = await stock.deduct({ split: 3 });
    expect(takenBy(order)).toEqual(['2 east,1 west']);
    expect(await spreadOf('split')).toEqual({ west: 1 });
    expect(takenBy(await stock.follow(order.body.id, 'cancellations', { split: 2 }))).toEqual([
      '1 west,1 east',
    ]);
    expect(await spreadOf('split')).toEqual({ east: 1, west: 2 });
  });

  test('the first location that can fill the whole order does, in the order given', async () => {
    const stock = stockOf(shop);
    await stocked('cup', { default: 9, east: 9, west: 9 });
    await stocked('lid', { east: 9, west: 9 });
    expect(takenBy(await stock.deduct({ cup: 1, lid: 1 }))).toEqual(['1 east', '1 east']);
    expect(takenBy(await stock.deduct({ cup: 1 }, { locations: ['west', 'default'] }))).toEqual([
      '1 west',
    ]);
  });

  test('a backorder goes to the first location allowed', async () => {
    await stocked('later', { east: 1 }, 'continue');
    const order = await stockOf(shop).deduct({ later: 3 }, { locations: ['west', 'east'] });
    expect(takenBy(order)).toEqual(['2 west,1 east']);
  });

  test('units that version 0.1.0 sold from the total are not sold again from a location', async () => {
    await stocked('owed', { east: 3 });
    const take = (n: number) =>
      shop.sql(`UPDATE stock_item SET on_hand = on_hand - ${n} WHERE sku = 'owed'`);
    await take(2);
    expect(await spreadOf('owed')).toEqual({ default: -2, east: 3 });
    const { body } = await stockOf(shop).deduct({ owed: 2 });
    await take(-2);
    expect(body.shortages).toMatchObject([{ available: 1 }]);
  });

  test('a hold keeps its locations through an edit, a confirm and a shipment', async () => {
    const stock = stockOf(shop);
    await stocked('desk', { default: 1, west: 3 });
    const { id } = (await stock.reserve({ desk: 2 }, { awaitsShipment: true })).body;
    expect(takenBy(await stock.edit(id, linesOf({ desk: 4 })))).toEqual(['3 west,1 default']);
    expect(await spreadOf('desk', 'reserved')).toEqual({ default: 1, west: 3 });
    await stock.step(id, 'confirm', { items: linesOf({ desk: 2 }) });
    await stock.follow(id, 'shipments', { desk: 1 });
    await count([{ sku: 'desk', location: 'west', onShelf: 5, expectedOnHand: 1 }]);
    expect([await spreadOf('desk'), await spreadOf('desk', 'unshipped')]).toEqual([
      { default: 1, west: 4 },
      { west: 1 },
    ]);

    const whole = (await stock.reserve({ desk: 1 }, { split: false })).body.id;
    expect((await stock.edit(whole, linesOf({ desk: 2 }))).status).toBe(409);
  });

  test('each location ships its own part of a split order, and no shelf count sells it again', async () => {
    const stock = stockOf(shop);
    await stocked('parts', { default: 2, east: 1, west: 1 });
    const { id } = (await stock.deduct({ parts: 4 }, { awaitsShipment: true })).body;
    const follow = (
      path: string,
      from: (string | undefined)[],
      key: string = crypto.randomUUID(),
    ) => {
      const items = from.map((location) => ({ sku: 'parts', quantity: 1, location }));
      return stock.post(`orders/${id}/${path}`, { items }, key);
    };
    expect(takenBy(await follow('shipments', ['east'], 'parcel'))).toEqual(['1 east']);
    expect((await follow('shipments', ['default'], 'parcel')).status).toBe(422);
    expect((await follow('shipments', ['east', 'moon'])).body.errors).toMatchObject([
      { code: 'exceeds_order', detail: expect.stringContaining('at "east"') },
      { code: 'location_not_found' },
    ]);
    await count([{ sku: 'parts', onShelf: 2 }]);
    expect(await spreadOf('parts')).toEqual({});

    await follow('cancellations', ['default']);
    expect(takenBy(await follow('shipments', [undefined, 'default']))).toEqual([
      '1 default,1 west',
    ]);
    await follow('returns', ['east']);
    expect(await spreadOf('parts')).toEqual({ default: 1, east: 1 });
  });

  test('a count at one location answers with totals that include the others', async () => {
    await stocked('counted', { default: 1, east: 2, west: 4 });
    await stockOf(shop).deduct({ counted: 6 }, { awaitsShipment: true });

    const west = await count([{ sku: 'counted', location: 'west', onShelf: 10 }]);
    expect(west.body.items).toMatchObject([{ onHand: 7, unshipped: 6 }]);
    expect(await spreadOf('counted')).toEqual({ west: 7 });
  });

  test('a count at `default` leaves the other locations as they are', async () => {
    await stocked('plain', { east: 2, west: 4 });
    await count([{ sku: 'plain', location: 'default', onHand: 3 }]);
    expect(await spreadOf('plain')).toEqual({ default: 3, east: 2, west: 4 });
  });

  test('a transfer moves available units in one step, or lists every bad line', async () => {
    const stock = stockOf(shop);
    await stocked('moved', { default: 3 });
    await stocked('stays', { default: 1 });
    await stock.reserve({ moved: 1 });
    const move = (order: Spread, to = 'east') => stock.transfer(order, { from: 'default', to });
    expect((await move({ stays: 1, moved: 3, ghost: 1 })).body.errors).toMatchObject([
      { sku: 'moved', code: 'insufficient_stock' },
      { code: 'sku_not_found' },
    ]);
    expect((await move({ moved: 1 }, 'default')).body.errors).toMatchObject([{ field: 'to' }]);
    expect((await move({ moved: 1 }, 'moon')).body).toMatchObject({
      status: 404,
      code: 'location_not_found',
    });
    const { id } = (await move({ moved: 2 })).body;
    expect([await spreadOf('moved'), await spreadOf('stays')]).toEqual([
      { default: 1, east: 2 },
      { default: 1 },
    ]);
    expect(await stock.all('movements', { sku: 'moved', sort: 'newest', limit: '1' })).toEqual(
      (await stock.all('movements', { sku: 'moved' })).toReversed(),
    );
    expect(await stock.all('movements', { sku: 'moved', type: 'transfer' })).toMatchObject([
      { location: 'default', onHandDelta: -2 },
      { location: 'east', onHandDelta: 2 },
    ]);
    expect((await stock.get(`orders/${id}`)).status).toBe(404);
  });

  test('transfers race sales at both ends, and no unit is made or lost', async () => {
    const stock = stockOf(shop);
    await stocked('raced', { east: 10, west: 10 });
    const ends = (n: number) => (n % 2 ? ['east', 'west'] : ['west', 'east']);
    const [sales] = await Promise.all([
      Promise.all(times(30, (n) => stock.deduct({ raced: 1 }, { locations: [ends(n)[0]] }))),
      ...times(20, (n) => stock.transfer({ raced: 2 }, { from: ends(n)[0], to: ends(n)[1] })),
    ]);
    const { east = 0, west = 0 } = await spreadOf('raced');
    expect(Math.min(east, west)).toBeGreaterThanOrEqual(0);
    expect(east + west).toBe(20 - sales.filter(({ status }) => status === 201).length);
  });

  test('an unknown location refuses all, and each line that names it is listed', async () => {
    const stock = stockOf(shop);
    await stocked('lost', { east: 1 });
    const lines = ['east', 'moon', 'mars'].map((location) => ({
      sku: 'lost',
      location,
      onHand: 7,
    }));
    const unknown = times(2, () => ({ code: 'location_not_found' }));
    expect((await count(lines)).body).toMatchObject({ status: 404, errors: unknown });
    expect(
      (await stock.deduct({ lost: 1 }, { locations: ['moon', 'east', 'mars'] })).body.errors,
    ).toMatchObject(unknown);
    expect((await stock.adjust({ lost: -1 })).status).toBe(409);
    expect(await spreadOf('lost')).toEqual({ east: 1 });
    expect((await count(lines, { onError: 'skip' })).body).toMatchObject({
      items: [{ onHand: 7 }],
      errors: unknown,
    });
    expect(
      (
        await count([
          { sku: 'lost', onHand: 1 },
          { sku: 'lost', location: 'default', onHand: 2 },
        ])
      ).status,
    ).toBe(400);
  });

  test('levels are listed by location and by how few are available', async () => {
    const stock = stockOf(shop);
    await add('kiosk');
    await stocked('low-a', { default: 5, kiosk: 1 });
    await stocked('low-b', { default: 1, kiosk: 4 });
    const found = async (query: string) =>
      (await stock.get(`items?${query}`)).body.items.map(
        (each: any) => `${each.sku} ${each.available}`,
      );
    expect(await found('location=kiosk')).toEqual(['low-a 1', 'low-b 4']);
    expect(await found('location=kiosk&maxAvailable=1')).toEqual(['low-a 1']);
    expect(await found('sku=low-a&sku=low-b&location=default&maxAvailable=1')).toEqual(['low-b 1']);
    expect(await found('sku=low-a&sku=low-b&maxAvailable=5')).toEqual(['low-b 5']);
    expect((await stock.get('items?location=moon')).status).toBe(404);
    expect(
      (await shop.anyone.get('/availability?sku=low-a&sku=low-b&sku=no&detail=true')).body,
    ).toEqual({
      'low-a': { inStock: true, left: null },
      'low-b': { inStock: true, left: 5 },
      no: { inStock: false, left: 0 },
    });
  });

  test('a renamed SKU passes on its units at each location, and an uncounted one is opened', async () => {
    await stocked('was', { default: 1, east: 2 });
    await register(shop, { is: 0 }, 'untracked');
    await register(shop, { is: 5 });
    await shop.app
      .get(Database)
      .transaction((tx) => shop.app.get(SkuRegistry).passOn(tx, [{ from: 'was', to: 'is' }]));
    expect([await spreadOf('was'), await spreadOf('is')]).toEqual([{}, { default: 6, east: 2 }]);
  });

  test('the audit finds a tampered level, also once the ledger is folded', async () => {
    await stocked('probe', { default: 3, east: 3 });
    await stockOf(shop).deduct({ probe: 4 }, { awaitsShipment: true });
    await stockOf(shop).reserve({ probe: 1 });
    await retainNothing(shop, foldLedger);
    expect(await findings(shop)).toEqual([]);
    for (const [column, finding] of [
      ['on_hand', /location "east": onHand is 3, its ledger says 2/],
      ['reserved', /location "east": reserved is 2, its reservations hold 1/],
      ['unshipped', /location "default": unshipped is 4, its ledger says 3/],
    ] as const) {
      const shift = (n: number) =>
        shop.sql(`UPDATE stock_level SET ${column} = ${column} + ${n} WHERE sku = 'probe'`);
      await shift(+1);
      const found = await findings(shop);
      await shift(-1);
      expect(found).toContainEqual(expect.stringMatching(finding));
    }
  });
}
