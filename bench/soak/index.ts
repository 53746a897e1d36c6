import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, startCluster } from '../../scripts/harness/index.js';
import { median, residentMb, type Row, type Suite, wrk } from '../support/index.js';
import { mixedLoad, REQUESTS_PER_SECOND } from './load.js';

const PRODUCTS = 20;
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

/** Creates products that never run out, and returns the load that uses them. */
async function prepareLoad({ url, adminToken }: Cluster): Promise<string> {
  async function post(path: string, body: unknown): Promise<{ id: number }> {
    const response = await fetch(url + path, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${adminToken}`,
        'content-type': 'application/json',
        'idempotency-key': 'first-count',
      },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`POST ${path}: ${await response.text()}`);
    return (await response.json()) as { id: number };
  }
  const skus = Array.from({ length: PRODUCTS }, (_, index) => `soak-${index}`);
  const ids: number[] = [];
  for (const sku of skus) {
    ids.push((await post('/products', { name: sku, variants: [{ sku, price: '5' }] })).id);
  }
  await post('/stock/counts', { items: skus.map((sku) => ({ sku, onHand: 10_000_000 })) });
  return mixedLoad(ids, skus);
}

export const suite: Suite = {
  title: 'Ten minutes of mixed load',

  async run({ quick, own }) {
    const seconds = quick ? 40 : 600;
    // Entries must expire well within the run, or the keys could not level off.
    const ttl = String(seconds / 20);
    const env = {
      SEED_DEMO: 'true',
      BINLOG: 'true',
      CACHE_TTL_SECONDS: ttl,
      CACHE_NULL_TTL_SECONDS: ttl,
    };
    const cluster = await own(startCluster({ env }));
    const load = wrk(cluster.url, {
      seconds,
      connections: CONNECTIONS,
      headers: { Authorization: `Bearer ${cluster.adminToken}` },
      script: await prepareLoad(cluster),
      countStatuses: true,
    });

    const series = GAUGES.map((): number[] => []);
    const startedAt = performance.now();
    for (let sample = 0; sample < SAMPLES; sample++) {
      await sleep(Math.max(0, startedAt + (sample * seconds * 1000) / SAMPLES - performance.now()));
      for (const [index, gauge] of GAUGES.entries()) series[index]!.push(await gauge.read(cluster));
    }
    const { requests, perSecond, p99Ms, socketErrors, statuses } = await load;
    const expected = (statuses[200] ?? 0) + (statuses[201] ?? 0) + (statuses[404] ?? 0);
    console.log('Answers by status:', statuses);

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
          name: 'Failed requests',
          value: requests - expected + socketErrors,
          unit: 'requests',
          target: { atMost: 0 },
        },
        { name: 'Throughput', value: perSecond, unit: 'requests/s' },
        { name: 'Latency, p99', value: p99Ms, unit: 'ms' },
      ],
      method: [
        `wrk sends ${REQUESTS_PER_SECOND} requests a second on ${CONNECTIONS} connections, through nginx to three replicas, with \`BINLOG\` on.`,
        'Of its requests, 80% are repeated reads, 7% are searches and missing ids that never repeat,',
        '10% are orders, 2.5% are reservations left to expire, and 0.5% change a product.',
        `Cache entries live ${ttl} s, so that expiry keeps pace within the run.`,
        `Each gauge is read ${SAMPLES} times, and the figures are medians.`,
        'A failure is a socket error or any status but 200, 201 and 404.',
      ].join(' '),
    };
  },
};
