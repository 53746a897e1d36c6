import type { Cluster } from '../../scripts/harness/index.js';
import type { Context, Row } from '../support/index.js';
import { anyOf, checkoutsOf, drive, type Load, ordersOf } from './load.js';
import { SKU_COUNT } from './seed.js';

const WORKLOADS: ({ part: string; name: string; unit: string } & Omit<Load, 'seconds'>)[] = [
  {
    part: 'checkout',
    name: 'Reserve, then confirm, one hot SKU',
    unit: 'checkouts/s',
    script: checkoutsOf('"hot"'),
    statuses: [200, 201],
  },
  {
    part: 'sold-out',
    name: 'A sold-out SKU',
    unit: 'refusals/s',
    script: ordersOf(['"sold-out"']),
    statuses: [409],
  },
  {
    part: 'availability',
    name: 'Availability of three SKUs',
    unit: 'requests/s',
    script: 'wrk.path = "/availability?sku=hot&sku=sold-out&sku=sku-1"',
    statuses: [200],
  },
];

export const WORKLOAD_PARTS = [...WORKLOADS.map(({ part }) => part), 'neighbour'];

export async function workloads(context: Context, cluster: Cluster): Promise<Row[]> {
  const run = (load: Load) => drive(cluster.replicas, cluster.serviceToken, load);
  const seconds = context.seconds(3);
  const rows: Row[] = [];
  for (const { part, name, unit, ...load } of WORKLOADS) {
    if (!context.wants(part)) continue;
    await run({ ...load, seconds: 1 });
    rows.push({
      name,
      unit,
      value: (await run({ ...load, seconds })).perSecond,
      detail: part !== 'checkout',
    });
  }
  if (context.wants('neighbour')) {
    const [hot, other] = await Promise.all([
      run({ script: ordersOf(['"hot"']), seconds }),
      run({ script: ordersOf([anyOf(SKU_COUNT)]), seconds, connections: 3 }),
    ]);
    rows.push({
      name: 'An order for another SKU during the rush, median',
      value: other.p50Ms,
      unit: 'ms',
      baseline: { name: 'an order for the hot SKU', value: hot.p50Ms },
      target: { atMost: 1 },
      detail: true,
    });
  }
  return rows;
}
