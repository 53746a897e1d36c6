import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { askJson } from '../../scripts/harness/index.js';
import { type Context, inTurns, type Row } from '../support/index.js';
import { SKU_COUNT } from './seed.js';
import type { Shop } from './shops.js';

const LOCATIONS = ['default', 'north', 'east', 'south', 'west'];
const COUNT_LINES = 5000;
const PLENTY = 100_000_000;

export const LOCATIONS_METHOD = `With five locations, each SKU has plenty at four of them and runs out at the
other, so about half the carts cannot be filled by the first. Every line of a count changes its level. Among five locations it
also reads and writes a stored level, which a shop with one location does not have.`;

/** Counts 5,000 SKUs from `sku-<first>` on, and returns how long that took. */
async function count(shop: Shop, first: number, lineOf: (n: number) => object): Promise<number> {
  const items = Array.from({ length: COUNT_LINES }, (_, index) => ({
    sku: `sku-${first + index}`,
    ...lineOf(first + index),
  }));
  const request = { path: '/stock/counts', token: shop.adminToken, key: randomUUID() };
  const start = performance.now();
  await askJson(shop.url, { ...request, body: { items } });
  return performance.now() - start;
}

async function seedLocations(shop: Shop): Promise<void> {
  for (const [priority, location] of LOCATIONS.entries()) {
    if (location !== 'default') {
      const body = { code: location, name: location, priority };
      await askJson(shop.url, { path: '/stock/locations', token: shop.adminToken, body });
    }
    const onHandOf = (n: number) => (n % LOCATIONS.length === priority ? 1 : PLENTY);
    for (let first = 1; first <= SKU_COUNT; first += COUNT_LINES) {
      await count(shop, first, (n) => ({ location, onHand: onHandOf(n) }));
    }
  }
}

/** `five` is a new shop, which is given its locations here. */
export async function locations(
  context: Context,
  { one, five, release }: Record<'one' | 'five' | 'release', Shop>,
): Promise<Row[]> {
  await seedLocations(five);
  await five.sell('zipf', context.seconds(4));
  const zipf = (shop: Shop) => async () => (await shop.sell('zipf', 2)).perSecond;
  const rates = await inTurns(context.quick ? 1 : 5, { one: zipf(one), five: zipf(five) });

  let onHand = PLENTY;
  const recount = (shop: Shop, location?: string) => async () => {
    // The events of the last count are numbered after its answer.
    await sleep(200);
    onHand++;
    return count(shop, 1, () => ({ location, onHand }));
  };
  const counts = { one: recount(one), five: recount(five, 'east'), release: recount(release) };
  await inTurns(1, counts);
  const ms = await inTurns(5, counts);

  const counted = {
    unit: 'ms',
    baseline: { name: 'release 0.1.0', value: ms.release },
    target: { atMost: 2 },
  };
  return [
    {
      name: 'Carts drawn by Zipf, five locations',
      value: rates.five,
      unit: 'orders/s',
      baseline: { name: 'one location', value: rates.one },
      target: { atLeast: 0.7 },
    },
    { name: 'A count of 5,000 lines, one location', value: ms.one, ...counted, detail: true },
    { name: 'A count of 5,000 lines, for one location of five', value: ms.five, ...counted },
  ];
}
