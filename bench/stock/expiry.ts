import { randomInt, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, queryDatabase } from '../../scripts/harness/index.js';
import { type Context, percentile, type Row } from '../support/index.js';
import { drive, ordersOf } from './load.js';
import { seedHolds, SKU_COUNT } from './seed.js';

const HOLDS = 50_000;
const HELD_SKUS = 50;
const ORDER_EVERY_MS = 5;
const SEEDING_MS = 5000;
const QUIET_MS = 5000;
const GIVE_UP_MS = 60_000;

/** Orders come at a fixed rate, whether or not earlier ones have been answered. */
async function orderUntil(cluster: Cluster, isOver: () => boolean) {
  const latencies: number[] = [];
  let failed = 0;
  async function order({ url }: { url: string }): Promise<void> {
    const start = performance.now();
    const response = await fetch(`${url}/stock/deductions`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${cluster.serviceToken}`,
        'content-type': 'application/json',
        'idempotency-key': randomUUID(),
      },
      body: JSON.stringify({ items: [{ sku: `sku-${randomInt(SKU_COUNT) + 1}`, quantity: 1 }] }),
    });
    await response.arrayBuffer();
    latencies.push(performance.now() - start);
    if (response.status !== 201) failed++;
  }
  const orders: Promise<void>[] = [];
  while (!isOver()) {
    orders.push(order(cluster.replicas[orders.length % cluster.replicas.length]!));
    await sleep(ORDER_EVERY_MS);
  }
  await Promise.all(orders);
  return { p99Ms: percentile(latencies, 99), failed };
}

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
  // These warm up the client.
  await orderUntil(cluster, () => Date.now() >= dueAt - QUIET_MS);
  const quiet = await orderUntil(cluster, () => Date.now() >= dueAt);
  let isOver = false;
  const [meanwhile, drainedAt] = await Promise.all([
    orderUntil(cluster, () => isOver),
    drained(cluster, dueAt).finally(() => (isOver = true)),
  ]);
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
    },
    { name: 'Those that failed', value: meanwhile.failed, unit: 'orders', target: { atMost: 0 } },
  ];
}
