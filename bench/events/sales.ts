import { type Cluster, startCluster } from '../../scripts/harness/index.js';
import { cartsOf, drive, ordersOf } from '../stock/load.js';
import { seedSkus, SKU_COUNT } from '../stock/seed.js';
import type { Context, Row } from '../support/index.js';
import { whileFollowing } from './reader.js';

export const WARM_UP_SECONDS = 8;
/** Many short rounds, because a shared machine changes speed within seconds. */
const ROUND_SECONDS = 2;

const LOADS = [
  { part: 'hot', name: 'One hot SKU', script: ordersOf(['"hot"']), rounds: 12, atLeast: 0.9 },
  { part: 'carts', name: 'Three-line carts, uniform', script: cartsOf(SKU_COUNT), rounds: 6 },
];

async function namedToken({ url, adminToken }: Cluster): Promise<string> {
  const response = await fetch(`${url}/admin/tokens`, {
    method: 'POST',
    headers: { authorization: `Bearer ${adminToken}`, 'content-type': 'application/json' },
    body: JSON.stringify({ name: 'checkout', scopes: ['stock:sell'] }),
  });
  if (!response.ok) throw new Error(await response.text());
  return ((await response.json()) as { token: string }).token;
}

/** What the feed, a reader of it and a named token cost the rate of sales. */
export async function sales(context: Context, cluster: Cluster): Promise<Row[]> {
  const { mysql, redis } = cluster;
  const entry = 'bench/events/without-feed.mjs';
  const bare = await context.own(startCluster({ mysql, redis, nginx: false, entry }));
  await seedSkus(bare);
  const token = await namedToken(cluster);

  const rows: Row[] = [];
  for (const { part, name, script, rounds, atLeast } of LOADS) {
    if (!context.wants(part)) continue;
    const sides = [
      (seconds: number) =>
        whileFollowing(cluster, () => drive(cluster.replicas, token, { script, seconds })),
      (seconds: number) => drive(bare.replicas, bare.serviceToken, { script, seconds }),
    ];
    for (const sell of sides) await sell(rows.length === 0 ? WARM_UP_SECONDS : 2);
    const rates: [number[], number[]] = [[], []];
    for (let round = 0; round < rounds; round++) {
      // Each goes first in every other round, so a machine that slows down favours neither.
      for (const side of round % 2 === 0 ? [0, 1] : [1, 0]) {
        rates[side]!.push((await sides[side]!(context.seconds(ROUND_SECONDS))).perSecond);
      }
    }
    const mean = (all: number[]) => all.reduce((sum, rate) => sum + rate) / all.length;
    rows.push({
      name: `${name}, with the feed read and a named token`,
      value: mean(rates[0]),
      unit: 'orders/s',
      baseline: { name: 'without them', value: mean(rates[1]) },
      ...(atLeast && { target: { atLeast } }),
    });
  }
  await bare.stop();
  return rows;
}
