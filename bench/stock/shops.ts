import {
  buildRelease,
  type Cluster,
  startCluster,
  startProxy,
} from '../../scripts/harness/index.js';
import type { Context } from '../support/index.js';
import { cartsOf, drive, ordersOf, type Rate, settledOnHand, zipfCarts } from './load.js';
import { seedSkus, SKU_COUNT } from './seed.js';
import type { Servers } from './servers.js';

/** For each kind of order. Three processes compile their hot paths on the cores that they serve from. */
const WARM_UP_SECONDS = 3;

const SCRIPTS = {
  uniform: cartsOf(SKU_COUNT),
  zipf: zipfCarts(SKU_COUNT),
  twenty: cartsOf(20),
  hot: ordersOf(['"hot"']),
};
export type Orders = keyof typeof SCRIPTS;
export const EVERY_KIND = Object.keys(SCRIPTS) as Orders[];

export interface Shop extends Cluster {
  /** How many orders `sell` has seen answered with 503. */
  failed: number;
  sell(orders: Orders, seconds: number, connections?: number): Promise<Rate>;
}

export interface ShopOptions {
  release?: boolean;
  /** Added to every round trip to the database and to Redis. */
  delayMs?: number;
}

/** Three warm replicas on a new database with the seeded SKUs. */
export async function openShop(
  context: Context,
  servers: Servers,
  { release, delayMs }: ShopOptions = {},
): Promise<Shop> {
  async function routeTo({ port }: { port: number }): Promise<(url: string) => string> {
    if (!delayMs) return (url) => url;
    const proxy = await context.own(startProxy(port));
    proxy.delay(delayMs);
    return (url) => proxy.route(url);
  }
  const [toMysql, toRedis] = [await routeTo(servers.mysql), await routeTo(servers.redis)];
  const cluster = await context.own(
    startCluster({
      ...servers,
      nginx: false,
      entry: release ? (await buildRelease()).entry : undefined,
      env: (_, { DATABASE_URL, REDIS_URL }) => ({
        DATABASE_URL: toMysql(DATABASE_URL),
        REDIS_URL: toRedis(REDIS_URL),
      }),
    }),
  );
  await seedSkus(cluster);

  const shop: Shop = {
    ...cluster,
    failed: 0,
    async sell(orders, seconds, connections) {
      const load = { script: SCRIPTS[orders], seconds, connections, statuses: [201, 503] };
      const rate = await drive(cluster.replicas, cluster.serviceToken, load);
      await settledOnHand(cluster, 'sku-1');
      shop.failed += rate.others;
      return rate;
    },
  };
  for (const orders of EVERY_KIND) await shop.sell(orders, context.seconds(WARM_UP_SECONDS));
  shop.failed = 0;
  return shop;
}
