import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, LOOPBACK, startCluster } from '../../scripts/harness/index.js';
import { formatNumber } from '../support/format.js';
import { median, residentMb, type Row, type Suite, wrk } from '../support/index.js';
import { mixedLoad, REQUESTS_PER_SECOND } from './load.js';
import { fillShop, SHORT_SALES, unitsSold } from './shop.js';
import { watchWebhook } from './webhook.js';

const CONNECTIONS = 32;
const SAMPLES = 100;

interface Gauge {
  name: string;
  unit: string;
  read(cluster: Cluster): Promise<number>;
}

const GAUGES: Gauge[] = [
  {
    name: 'Memory of the largest replica',
    unit: 'MB',
    read: async ({ replicas }) =>
      Math.max(...(await Promise.all(replicas.map(({ pid }) => residentMb(pid))))),
  },
  {
    name: 'Database connections',
    unit: 'connections',
    read: async ({ mysql }) =>
      Number((await mysql.query("SHOW STATUS LIKE 'Threads_connected'"))[0]!.Value),
  },
  {
    name: 'Redis connections',
    unit: 'connections',
    read: async ({ redis }) =>
      (await redis.command<string>('CLIENT', 'LIST')).trim().split('\n').length,
  },
  { name: 'Redis keys', unit: 'keys', read: ({ redis }) => redis.command<number>('DBSIZE') },
];

export const suite: Suite = {
  title: 'Ten minutes of mixed load',

  async run({ quick, own }) {
    const seconds = quick ? 40 : 600;
    // Entries must expire well within the run, or the keys could not level off.
    const ttl = String(seconds / 20);
    const env = {
      SEED_DEMO: 'true',
      BINLOG: 'true',
      WEBHOOK_HOSTS: LOOPBACK,
      CACHE_TTL_SECONDS: ttl,
      CACHE_NULL_TTL_SECONDS: ttl,
    };
    const cluster = await own(startCluster({ env }));
    const shop = await fillShop(cluster, seconds);
    const countEvents = await watchWebhook(cluster, own);
    const load = wrk(cluster.url, {
      seconds,
      connections: CONNECTIONS,
      headers: { Authorization: `Bearer ${cluster.adminToken}` },
      script: mixedLoad(shop),
      countStatuses: true,
    });

    const series = GAUGES.map((): number[] => []);
    const startedAt = performance.now();
    for (let sample = 0; sample < SAMPLES; sample++) {
      await sleep(Math.max(0, startedAt + (sample * seconds * 1000) / SAMPLES - performance.now()));
      for (const [index, gauge] of GAUGES.entries()) series[index]!.push(await gauge.read(cluster));
    }
    const { requests, socketErrors, statuses } = await load;
    const expected = (statuses[200] ?? 0) + (statuses[201] ?? 0) + (statuses[404] ?? 0);
    console.log('Answers by status:', statuses);
    const { bySale, byStock } = await unitsSold(cluster, shop.sale);
    const { inFeed, delivered } = await countEvents();

    const growth = GAUGES.map(({ name, unit }, index): Row => ({
      name: `${name}, minutes 9–10`,
      unit,
      value: median(series[index]!.slice(0.8 * SAMPLES)),
      baseline: {
        name: 'minutes 3–4',
        value: median(series[index]!.slice(0.2 * SAMPLES, 0.4 * SAMPLES)),
      },
      target: { atMost: 1.15 },
    }));
    return {
      rows: [
        ...growth,
        {
          name: `Failed requests, of ${formatNumber(requests)}`,
          value: requests - expected + socketErrors,
          unit: 'requests',
          target: { atMost: 0 },
        },
        {
          name: `Gap between the sale's count and its stock, after ${formatNumber(byStock)} orders`,
          value: Math.abs(bySale - byStock),
          unit: 'units',
          target: { atMost: 0 },
        },
        {
          name: `Events that the webhook missed, of ${formatNumber(inFeed)}`,
          value: inFeed - delivered,
          unit: 'events',
          target: { atMost: 0 },
        },
      ],
      method: [
        `wrk sends about ${REQUESTS_PER_SECOND} requests a second on ${CONNECTIONS} connections, through nginx to three replicas, with \`BINLOG\` on.`,
        'Of its requests, 67% are repeated reads, 9% repeated searches, and 11% searches and missing ids that never repeat;',
        '7% are orders, 3% orders in a flash sale, each by a new customer, 2.5% reservations left to expire, and 0.5% change a product.',
        `${SHORT_SALES} more sales start and end meanwhile, and a webhook gets the events of products, sales and expiries.`,
        `Cache entries live ${ttl} s, so that expiry keeps pace within the run.`,
        `Each gauge is read ${SAMPLES} times, and the figures are medians.`,
        'A failure is a socket error or any status but 200, 201 and 404.',
      ].join(' '),
    };
  },
};
