import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, queryDatabase } from '../../scripts/harness/index.js';
import { type Context, orderOf, requestsDuring, type Row } from '../support/index.js';
import { drive, ordersOf } from './load.js';
import { seedHolds, SKU_COUNT } from './seed.js';

const HOLDS = 50_000;
const HELD_SKUS = 50;
const SEEDING_MS = 5000;
const QUIET_MS = 3000;
const GIVE_UP_MS = 60_000;

/** When the last of the holds was gone. */
async function drained({ databaseUrl }: Cluster, dueAt: number): Promise<number> {
  const sql = "SELECT SUM(reserved) AS held FROM stock_item WHERE sku LIKE 'held-%'";
  while (Date.now() < dueAt + GIVE_UP_MS) {
    await sleep(100);
    if (Number((await queryDatabase(databaseUrl, sql))[0]!.held) === 0) return Date.now();
  }
  throw new Error('The holds did not expire');
}

export async function expiry(context: Context, cluster: Cluster): Promise<Row[]> {
  const load = { script: ordersOf(['"hot"']), seconds: context.seconds(4) };
  const hot = await drive(cluster.replicas, cluster.serviceToken, load);
  const dueAt = Date.now() + SEEDING_MS + QUIET_MS;
  await seedHolds(cluster, HOLDS, HELD_SKUS, dueAt);
  const anyOrder = () => orderOf(`sku-${randomInt(SKU_COUNT) + 1}`, cluster.serviceToken);
  const ordersDuring = (work: Promise<unknown>) => requestsDuring(work, cluster.replicas, anyOrder);
  // These warm up the client.
  await ordersDuring(sleep(Math.max(0, dueAt - QUIET_MS - Date.now())));
  const quiet = await ordersDuring(sleep(dueAt - Date.now()));
  const draining = drained(cluster, dueAt);
  const meanwhile = await ordersDuring(draining);
  const drainedAt = await draining;
  return [
    {
      name: '50,000 holds on 50 SKUs fall due together',
      value: (HOLDS * 1000) / (drainedAt - dueAt),
      unit: 'holds/s',
      baseline: { name: 'orders for one hot SKU', value: hot.perSecond },
      target: { atLeast: 1 },
    },
    {
      name: 'Orders for other SKUs meanwhile, p99',
      value: meanwhile.p99Ms,
      unit: 'ms',
      baseline: { name: 'just before', value: quiet.p99Ms },
      target: { atMost: 5 },
      detail: true,
    },
    {
      name: 'Orders that failed meanwhile',
      value: meanwhile.failed,
      unit: 'orders',
      target: { atMost: 0 },
      detail: true,
    },
  ];
}
