import { type Cluster, queryDatabase, startCluster } from '../../scripts/harness/index.js';
import { numbers } from '../stock/seed.js';
import { type Context, median, type Row } from '../support/index.js';
import { readPage } from './reader.js';

const READS = 300;
const PAGE = 100;

/** A page of events, from a feed of a million and from one of a thousand. */
export async function pages(context: Context, { mysql, redis }: Cluster): Promise<Row[]> {
  /** A hundred of its events, evenly spread, are of a rare type. Each has a row, which is the worst case. */
  async function shopWith(count: number) {
    const shop = await context.own(startCluster({ mysql, redis, nginx: false, replicas: 1 }));
    await queryDatabase(
      shop.databaseUrl,
      `INSERT INTO event_feed (id, first_id, count, nonce, type, created_at, size, events)
       SELECT n, n, 1, 1, @type := IF(n % ${count / PAGE} = 0, 'category.deleted', 'category.updated'),
         ${Date.now()}, 60, CONCAT('[[${Date.now()},["erp","', @type, '",{"id":', n, '}]]]')
       FROM ${numbers(count)} ORDER BY n`,
    );
    return { ...shop, count };
  }
  const shops = [await shopWith(1_000_000), await shopWith(1000)];

  async function compare(name: string, query: (count: number, n: number) => string): Promise<Row> {
    const samples = shops.map((): number[] => []);
    for (let n = 1; n <= READS; n++) {
      for (const [at, { url, serviceToken, count }] of shops.entries()) {
        const start = performance.now();
        const { items } = await readPage(url, serviceToken, `limit=${PAGE}&${query(count, n)}`);
        samples[at]!.push(performance.now() - start);
        if (items.length !== PAGE) throw new Error(`${name}: got ${items.length} events`);
      }
    }
    const baseline = { name: 'with a thousand', value: median(samples[1]!) };
    return { name, value: median(samples[0]!), unit: 'ms', baseline, target: { atMost: 1.25 } };
  }
  const atDepth = (count: number, n: number) =>
    `after=${Math.floor(((count - PAGE) * n) / READS)}-1`;
  const rows = [
    await compare('A page of 100 at any depth, with a million events kept, median', atDepth),
    await compare('The same, of a type that one in 10,000 has', () => 'types=category.deleted'),
  ];
  await Promise.all(shops.map((shop) => shop.stop()));
  return rows;
}
