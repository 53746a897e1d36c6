import {
  buildRelease,
  type Cluster,
  startCluster,
  startProxy,
} from '../../scripts/harness/index.js';
import { type Context, median, type Row } from '../support/index.js';
import { cartsOf, drive, ordersOf, settledOnHand, zipfCarts } from './load.js';
import { seedSkus, SKU_COUNT } from './seed.js';

const ROUNDS = 5;
const WARM_UP_SECONDS = 4;
const CROWD = 1000;

const SCRIPTS = {
  uniform: cartsOf(SKU_COUNT),
  zipf: zipfCarts(SKU_COUNT),
  twenty: cartsOf(20),
  hot: ordersOf(['"hot"']),
};
type Workload = keyof typeof SCRIPTS;
const WORKLOADS = Object.keys(SCRIPTS) as Workload[];

/** Real carts beside release 0.1.0, each on a new database. `delayMs` is added to every round trip. */
export async function carts(
  context: Context,
  { mysql, redis }: Pick<Cluster, 'mysql' | 'redis'>,
  delayMs: number,
): Promise<Row[]> {
  const toMysql = await context.own(startProxy(mysql.port));
  const toRedis = await context.own(startProxy(redis.port));
  for (const proxy of [toMysql, toRedis]) proxy.delay(delayMs);

  async function start(entry?: string): Promise<Cluster> {
    const shop = await context.own(
      startCluster({
        ...{ mysql, redis, entry, nginx: false },
        env: (_, { DATABASE_URL, REDIS_URL }) =>
          delayMs
            ? { DATABASE_URL: toMysql.route(DATABASE_URL), REDIS_URL: toRedis.route(REDIS_URL) }
            : {},
      }),
    );
    await seedSkus(shop);
    for (const workload of WORKLOADS) await sell(shop, workload, WARM_UP_SECONDS);
    return shop;
  }

  async function sell(shop: Cluster, workload: Workload, seconds: number, connections?: number) {
    const load = { script: SCRIPTS[workload], seconds, connections, statuses: [201, 503] };
    const rate = await drive(shop.replicas, shop.serviceToken, load);
    await settledOnHand(shop, 'sku-1');
    return rate;
  }

  const shops = { ours: await start(), release: await start((await buildRelease()).entry) };
  const rates: Record<string, number[]> = {};
  let failed = 0;
  for (let round = 0; round < (context.quick ? 1 : ROUNDS); round++) {
    for (const workload of WORKLOADS) {
      for (const [name, shop] of Object.entries(shops)) {
        const { perSecond, others } = await sell(shop, workload, 2);
        (rates[`${name} ${workload}`] ??= []).push(perSecond);
        if (shop === shops.ours) failed += others;
      }
    }
  }
  for (const workload of ['zipf', 'twenty'] as const) {
    failed += (await sell(shops.ours, workload, context.seconds(6), CROWD)).others;
  }
  await Promise.all(Object.values(shops).map((shop) => shop.stop()));

  const network = delayMs ? `, ${delayMs} ms to each server` : '';
  const row = (name: string, workload: Workload) => ({
    name: name + network,
    unit: 'orders/s',
    value: median(rates[`ours ${workload}`]!),
    baseline: { name: 'release 0.1.0', value: median(rates[`release ${workload}`]!) },
  });
  const uniform = row('Carts drawn evenly from 10,000 SKUs', 'uniform');
  const skewed = [row('Carts drawn by Zipf', 'zipf'), row('Carts from 20 SKUs', 'twenty')];
  const evenly = { name: 'carts drawn evenly', value: uniform.value };
  return [
    { ...uniform, target: { atLeast: 1 } },
    ...skewed.flatMap((each) => [{ ...each, baseline: evenly, target: { atLeast: 0.8 } }, each]),
    { ...row('One hot SKU', 'hot'), target: { atLeast: 1.25 } },
    {
      name: `503s in those runs, and with 1,000 connections${network}`,
      value: failed,
      unit: 'orders',
      target: { atMost: 0 },
    },
  ];
}
