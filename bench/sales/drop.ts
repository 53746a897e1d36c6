import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, sendJson } from '../../scripts/harness/index.js';
import { generateMenu } from '../cache/menu.js';
import { CONNECTIONS } from '../stock/load.js';
import { type Context, percentile, requestsDuring, type Row } from '../support/index.js';
import { openSale, saleOrder } from './sale.js';

const UNITS = 1000;
const MENU_ROOTS = 3;

/** A crowd tries for a few units through nginx, while other visitors read the menu. */
export async function drop(context: Context, cluster: Cluster): Promise<Row[]> {
  const tries = context.quick ? 20_000 : 100_000;
  await generateMenu(cluster, MENU_ROOTS);
  const menuDuring = (work: Promise<unknown>) =>
    requestsDuring(work, [cluster], () => ({ path: '/index/catalog.json' }));
  await menuDuring(sleep(1000));
  const quiet = await menuDuring(sleep(context.seconds(3) * 1000));
  const sale = await openSale(cluster, 'drop', UNITS);

  const latencies: number[] = [];
  let [sent, sold, failed, lastSoldAt] = [0, 0, 0, 0];
  async function buy(): Promise<void> {
    while (sent++ < tries) {
      const sentAt = performance.now();
      const { status, text } = await sendJson(cluster.url, saleOrder(sale, cluster.serviceToken));
      latencies.push(performance.now() - sentAt);
      if (status === 201) [sold, lastSoldAt] = [sold + 1, performance.now()];
      else if (!text.includes('"sale_sold_out"')) failed++;
    }
  }
  const start = performance.now();
  const menu = await menuDuring(Promise.all(Array.from({ length: CONNECTIONS }, buy)));
  const seconds = (performance.now() - start) / 1000;
  if (sold !== UNITS) throw new Error(`${sold} of ${UNITS} units were sold`);

  const crowd = `${tries.toLocaleString('en-US')} tries for 1,000 units`;
  return [
    { name: `${crowd}: sold out after`, value: lastSoldAt - start, unit: 'ms' },
    { name: 'All of them answered after', value: seconds, unit: 's' },
    { name: 'A try, p99', value: percentile(latencies, 99), unit: 'ms' },
    {
      name: 'The menu meanwhile, p99',
      value: menu.p99Ms,
      unit: 'ms',
      baseline: { name: 'just before', value: quiet.p99Ms },
    },
    {
      name: 'Tries and menu reads that failed',
      value: failed + menu.failed,
      unit: 'requests',
      target: { atMost: 0 },
    },
  ];
}
