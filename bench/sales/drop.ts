import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, queryDatabase } from '../../scripts/harness/index.js';
import { generateMenu } from '../cache/menu.js';
import { drive, saleOrdersOf } from '../stock/load.js';
import { type Context, requestsDuring, type Row } from '../support/index.js';
import { openSale } from './sale.js';

export const BURST_SECONDS = 3;
const UNITS = 1000;
const MENU_ROOTS = 3;

/** A crowd tries for a few units through nginx, while other visitors read the menu. */
export async function drop(context: Context, cluster: Cluster): Promise<Row[]> {
  const wanted = context.quick ? 20_000 : 100_000;
  await generateMenu(cluster, MENU_ROOTS);
  const menuDuring = (work: Promise<unknown>) =>
    requestsDuring(work, [cluster], () => ({ path: '/index/catalog.json' }));
  await menuDuring(sleep(1000));
  const quiet = await menuDuring(sleep(context.seconds(3) * 1000));
  const sale = await openSale(cluster, 'drop', UNITS);

  const script = saleOrdersOf(sale.sku, sale.id);
  const burst = { script, seconds: BURST_SECONDS, statuses: [201, 409] };
  let [tries, sold, p99Ms] = [0, 0, 0];
  async function rush(): Promise<void> {
    while (tries < wanted) {
      const rate = await drive([cluster], cluster.serviceToken, burst);
      tries += rate.answered + rate.others;
      sold += rate.answered;
      p99Ms = Math.max(p99Ms, rate.p99Ms);
    }
  }
  const startedAt = Date.now();
  const menu = await menuDuring(rush());
  const seconds = (Date.now() - startedAt) / 1000;
  if (sold !== UNITS) throw new Error(`${sold} of ${UNITS} units were sold`);
  const sql = 'SELECT MAX(created_at) AS soldAt FROM stock_movement WHERE sku = ?';
  const [last] = await queryDatabase(cluster.databaseUrl, sql, [sale.sku]);

  const crowd = `${tries.toLocaleString('en-US')} tries for 1,000 units`;
  return [
    { name: `${crowd}: sold out after`, value: Number(last!.soldAt) - startedAt, unit: 'ms' },
    { name: 'All of them answered after', value: seconds, unit: 's' },
    { name: 'A try, p99', value: p99Ms, unit: 'ms' },
    {
      name: 'The menu meanwhile, p99',
      value: menu.p99Ms,
      unit: 'ms',
      baseline: { name: 'just before', value: quiet.p99Ms },
    },
    { name: 'Menu reads that failed', value: menu.failed, unit: 'requests', target: { atMost: 0 } },
  ];
}
