import { hash } from 'node:crypto';
import type { Cluster } from '../../scripts/harness/index.js';
import { type Context, median, type Row } from '../support/index.js';
import { drive, ordersOf, settledOnHand } from './load.js';
import { LEDGER_ROWS, seedHistory } from './seed.js';

const SEARCHES = 200;

export async function longLedger(context: Context, cluster: Cluster): Promise<Row[]> {
  const sell = (seconds: number) =>
    drive(cluster.replicas, cluster.serviceToken, { script: ordersOf(['"hot"']), seconds });

  async function searchMs(query: (sale: number) => string): Promise<number> {
    const headers = { authorization: `Bearer ${cluster.serviceToken}` };
    const samples: number[] = [];
    for (let n = 1; n <= SEARCHES; n++) {
      const url = `${cluster.url}/stock/movements?${query((n * LEDGER_ROWS) / SEARCHES)}`;
      const start = performance.now();
      const { items } = (await (await fetch(url, { headers })).json()) as { items: unknown[] };
      samples.push(performance.now() - start);
      if (items.length === 0) throw new Error(`Nothing found at ${url}`);
    }
    return median(samples);
  }

  const before = await sell(context.seconds(4));
  await settledOnHand(cluster, 'hot');
  await seedHistory(cluster);
  await sell(context.seconds(3));
  const after = await sell(context.seconds(4));
  const cursor = (id: number) => Buffer.from(String(id)).toString('base64url');
  return [
    {
      name: 'One hot SKU, with a million more ledger rows and keys',
      value: after.perSecond,
      unit: 'orders/s',
      baseline: { name: 'without them', value: before.perSecond },
    },
    {
      name: 'That ledger: a page of one SKU at any depth, median',
      value: await searchMs((sale) => `sku=hot&cursor=${cursor(sale)}`),
      unit: 'ms',
      baseline: { name: 'its first page', value: await searchMs(() => 'sku=hot') },
      detail: true,
    },
    {
      name: 'That ledger: a search by reference, median',
      value: await searchMs((sale) => `reference=${hash('md5', String(sale))}`),
      unit: 'ms',
      detail: true,
    },
  ];
}
