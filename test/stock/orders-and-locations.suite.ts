import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { askJson, sendJson } from '../../scripts/harness/index.js';
import { times } from '../support/steps.js';
import type { StockCluster } from './cluster.js';
import { tally } from './support.js';

export function ordersAndLocations(shop: StockCluster) {
  const post = (replica: number, path: string, body: object) =>
    shop.client(replica).post(path, body, randomUUID());
  const units = (sku: string, quantity: number) => ({ items: [{ sku, quantity }] });

  beforeAll(async () => {
    const { url, adminToken: token } = shop.cluster;
    for (const [at, code] of ['here', 'there'].entries()) {
      const body = { code, name: code, priority: 10 + at };
      await askJson(url, { path: '/stock/locations', token, body });
    }
  });

  async function stockAt(sku: string, quantities: Record<string, number>) {
    await shop.stock({ [sku]: 0 });
    const items = Object.entries(quantities).map(([location, onHand]) => ({
      sku,
      location,
      onHand,
    }));
    expect((await post(0, 'counts', { items })).status).toBe(201);
  }

  /** Units on hand by location. It also checks that each total is the sum of the locations. */
  async function onHandOf(sku: string, replica = 0) {
    const { body } = await shop.client(replica).get(`items/${sku}`);
    for (const field of ['onHand', 'reserved', 'available', 'unshipped']) {
      expect(body.locations.reduce((sum: number, at: any) => sum + at[field], 0)).toBe(body[field]);
    }
    const at = (code: string) => body.locations.find((each: any) => each.location === code)?.onHand;
    return { here: at('here') ?? 0, there: at('there') ?? 0 };
  }

  test('a hold is cut from 2 to 1 while a rival retries: the holder keeps its unit', async () => {
    await shop.stock({ cut: 2 });
    const { id } = (await shop.client(0).reserve({ cut: 2 })).body;
    const commit = shop.proxy.intercept({ match: /stock_operation.*COMMIT$/s, action: 'hold' });
    const edit = sendJson(shop.cluster.url, {
      ...{ method: 'PATCH', path: `/stock/reservations/${id}`, body: units('cut', 1) },
      ...{ token: shop.cluster.serviceToken, key: 'cut' },
    });
    await commit.hit;
    const rivals = times(12, async (n) => {
      const answers = [];
      while (answers.length < 4) {
        answers.push(await shop.client(n).deduct({ cut: answers.length % 2 === 0 ? 2 : 1 }));
      }
      return answers;
    });
    commit.release();
    expect((await edit).status).toBe(200);
    expect(tally((await Promise.all(rivals)).flat())).toEqual({ 201: 1, 409: 47 });
    expect(await shop.client(1).level('cut')).toEqual([1, 1]);
    expect((await shop.client(1).step(id, 'confirm')).status).toBe(200);
  });

  test('a confirm for one of three units sells one, whichever replica is asked for more', async () => {
    await shop.stock({ part: 3 });
    const { id } = (await shop.client(0).reserve({ part: 3 })).body;
    expect((await shop.client(1).step(id, 'confirm', units('part', 1))).status).toBe(200);
    const repeats = [1, 2, 3].map((n) => shop.client(n).step(id, 'confirm', units('part', n)));
    expect((await Promise.all(repeats)).map(({ status }) => status)).toEqual([200, 409, 409]);
    expect(await shop.client(2).level('part')).toEqual([2, 0]);
  });

  test('an order of 2 takes back 2, whether 40 come in one return or in forty', async () => {
    await shop.stock({ back: 2 });
    const { id } = (await shop.client(0).deduct({ back: 2 })).body;
    const forty = await post(1, `orders/${id}/returns`, units('back', 40));
    expect([forty.status, forty.body.code]).toEqual([409, 'exceeds_order']);
    const ways = ['returns', 'cancellations'];
    const answers = times(40, (n) => post(n, `orders/${id}/${ways[n % 2]}`, units('back', 1)));
    expect(tally(await Promise.all(answers))).toEqual({ 201: 2, 409: 38 });
    expect(await shop.client(2).level('back')).toEqual([2, 0]);
  });

  test('the last unit is sold and unshipped, and the shelf is counted: it does not sell again', async () => {
    await shop.stock({ shelved: 1 });
    const { id } = (await shop.client(0).deduct({ shelved: 1 }, { awaitsShipment: true })).body;
    const count = () => post(1, 'counts', { items: [{ sku: 'shelved', onShelf: 1 }] });
    expect((await count()).body.items).toMatchObject([{ onHand: 0, unshipped: 1 }]);
    expect((await shop.client(2).deduct({ shelved: 1 })).body.code).toBe('insufficient_stock');
    await post(2, `orders/${id}/shipments`, units('shelved', 1));
    expect((await count()).body.items).toMatchObject([{ onHand: 1, unshipped: 0 }]);
  });

  test('2 here and 2 there: an order of 3 is split, and is never taken from one', async () => {
    await stockAt('spread', { here: 2, there: 2 });
    for (const terms of [{ split: false }, { locations: ['there'] }]) {
      const { body } = await shop.client(0).deduct({ spread: 3 }, terms);
      expect(body.code).toBe('insufficient_stock');
    }
    const answers = await Promise.all(times(9, (n) => shop.client(n).deduct({ spread: 3 })));
    expect(tally(answers)).toEqual({ 201: 1, 409: 8 });
    const { id, items } = answers.find(({ status }) => status === 201)!.body;
    expect(items[0].allocations).toEqual([
      { location: 'here', quantity: 2 },
      { location: 'there', quantity: 1 },
    ]);
    expect(await onHandOf('spread')).toEqual({ here: 0, there: 1 });
    await post(1, `orders/${id}/cancellations`, units('spread', 3));
    expect(await onHandOf('spread')).toEqual({ here: 2, there: 2 });
  });

  test('transfers race sales at both ends, and a cancellation goes back where it came from', async () => {
    const level = { here: 20, there: 20 };
    await stockAt('moving', level);
    const sales: { id: number; from: keyof typeof level }[] = [];
    const racers = times(12, async (n) => {
      const [from, to] = n % 2 === 0 ? (['here', 'there'] as const) : (['there', 'here'] as const);
      const transfers = n < 4;
      for (let round = 0; round < 8; round++) {
        const { status, body } = transfers
          ? await post(n, 'transfers', { from, to, ...units('moving', 3) })
          : await shop.client(n).deduct({ moving: 1 }, { locations: [from] });
        const seen = await onHandOf('moving', n + 1);
        expect(Math.min(seen.here, seen.there)).toBeGreaterThanOrEqual(0);
        expect(body.code ?? status).toBeOneOf([201, 'insufficient_stock']);
        if (status !== 201) continue;
        level[from] -= transfers ? 3 : 1;
        if (transfers) level[to] += 3;
        else sales.push({ id: body.id, from });
      }
    });
    await Promise.all(racers);
    expect(await onHandOf('moving')).toEqual(level);

    await Promise.all(
      sales.map(({ id }) => post(id, `orders/${id}/cancellations`, units('moving', 1))),
    );
    for (const { from } of sales) level[from]++;
    expect(await onHandOf('moving')).toEqual(level);
    expect(level.here + level.there).toBe(40);
  });
}
