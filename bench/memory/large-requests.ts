import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  buildRelease,
  type Env,
  RELEASE,
  type Replica,
  startMysql,
  startRedis,
  startReplica,
} from '../../scripts/harness/index.js';
import { type Context, openDatabase, type Row, withPeakMemory } from '../support/index.js';
import { LARGEST_CATALOGS, MANY_CATEGORIES, type LargeCatalog } from './large-catalogs.js';

const ADMIN_TOKEN = 'large-requests-token';
const PAUSE_MS = 20;
/** A load can go on after its caller has had a 503, and must do no harm then either. */
const AFTERMATH_MS = 20_000;

export const largeRequestsMethod = `For the other rows, one replica with a 512 MB heap is given a catalog at the
limits of what may be stored: 200 products of 1 MB, the largest product, or 100,000 categories with the
longest names. The peak and the wait are the worst of the three. The catalog's public routes are asked for their
largest answers, five at once, while one client sends orders and another asks \`/health/live\`, each
20 ms after its last answer. Nine depths are nine \`?depth=\` requests at once, on short names.`;

/** The status, or 0 if no answer came. The body is dropped as it arrives. */
async function send(replica: Replica, path: string, body?: object): Promise<number> {
  const headers = {
    authorization: `Bearer ${ADMIN_TOKEN}`,
    'content-type': 'application/json',
    'idempotency-key': randomUUID(),
  };
  try {
    const post = body && { method: 'POST', headers, body: JSON.stringify(body) };
    const response = await fetch(replica.url + path, {
      ...post,
      signal: AbortSignal.timeout(60_000),
    });
    await response.body?.pipeTo(new WritableStream());
    return response.status;
  } catch {
    return 0;
  }
}

async function prepare(replica: Replica, env: Env, catalog: LargeCatalog): Promise<void> {
  const variants = [{ sku: 'sold', price: '1', inventoryPolicy: 'continue' }];
  await send(replica, '/products', { name: 'Sold', variants });
  const source = await openDatabase(replica, env);
  await source.transaction((tx) => catalog.fill(tx)).finally(() => source.destroy());
  // The connection has stood idle while the catalog was made, so the first try may find it closed.
  await replica.waitUntil(
    async () => (await send(replica, '/admin/cache/invalidate', { all: true })) === 200,
  );
}

async function underOrders(replica: Replica, bursts: string[][]) {
  const outcome = { refused: 0, failedOrders: 0, longestStallMs: 0 };
  let isOver = false;
  async function repeat(step: () => Promise<void>): Promise<void> {
    while (!isOver) await step().then(() => sleep(PAUSE_MS));
  }
  const neighbours = Promise.all([
    repeat(async () => {
      const items = [{ sku: 'sold', quantity: 1 }];
      if ((await send(replica, '/stock/deductions', { items })) !== 201) outcome.failedOrders++;
    }),
    repeat(async () => {
      const start = performance.now();
      await send(replica, '/health/live');
      outcome.longestStallMs = Math.max(outcome.longestStallMs, performance.now() - start);
    }),
  ]);
  for (const paths of bursts) {
    const statuses = await Promise.all(paths.map((path) => send(replica, path)));
    if (statuses.some((status) => status !== 200 && status !== 503)) {
      isOver = true;
      throw new Error(`${paths[0]!.slice(0, 60)}: ${statuses}\n${replica.output().slice(-3000)}`);
    }
    outcome.refused += statuses.filter((status) => status === 503).length;
  }
  if (outcome.refused > 0) await sleep(AFTERMATH_MS);
  isOver = true;
  await neighbours;
  return outcome;
}

async function measure(env: Env, catalog: LargeCatalog, entry?: string) {
  const execArgv = ['--max-old-space-size=512'];
  const replica = await startReplica({ ...env, ADMIN_TOKEN }, { entry, execArgv });
  try {
    await prepare(replica, env, catalog);
    const { result, peakMb } = await withPeakMemory(replica.pid, () =>
      underOrders(replica, catalog.bursts),
    );
    if (result.refused + result.failedOrders > 0) {
      const warnings = replica.output().match(/^.*"level":"(warn|error)".*$/gm) ?? [];
      console.error(catalog.name, result, warnings.join('\n'));
    }
    return { ...result, peakMb };
  } finally {
    await replica.kill().then(replica.stop);
  }
}

async function rowsFor(backend: string, emptyShop: () => Promise<Env>): Promise<Row[]> {
  const release = await measure(await emptyShop(), MANY_CATEGORIES, (await buildRelease()).entry);
  const many = await measure(await emptyShop(), MANY_CATEGORIES);
  const rows: Row[] = [
    {
      name: `${backend}, nine depths of ${MANY_CATEGORIES.name}: longest wait for \`/health/live\``,
      value: many.longestStallMs,
      unit: 'ms',
      baseline: { name: `release ${RELEASE.version}`, value: release.longestStallMs },
      target: { atMost: 0.5 },
    },
  ];
  let { failedOrders, refused } = many;
  let [highestMb, longestMs] = [0, 0];
  for (const catalog of LARGEST_CATALOGS) {
    const outcome = await measure(await emptyShop(), catalog);
    const name = `${backend}, ${catalog.name}`;
    rows.push(
      { name: `${name}: peak resident`, value: outcome.peakMb, unit: 'MB', detail: true },
      { name: `${name}: longest wait`, value: outcome.longestStallMs, unit: 'ms', detail: true },
    );
    highestMb = Math.max(highestMb, outcome.peakMb);
    longestMs = Math.max(longestMs, outcome.longestStallMs);
    failedOrders += outcome.failedOrders;
    refused += outcome.refused;
  }
  return [
    ...rows,
    { name: `${backend}: peak resident under the largest requests`, value: highestMb, unit: 'MB' },
    {
      name: `${backend}: longest wait for \`/health/live\` meanwhile`,
      value: longestMs,
      unit: 'ms',
    },
    {
      name: `${backend}: large requests that got 503`,
      value: refused,
      unit: 'requests',
      detail: refused === 0,
    },
    {
      name: `${backend}: orders that failed meanwhile`,
      value: failedOrders,
      unit: 'orders',
      target: { atMost: 0 },
    },
  ];
}

/** The parts `sqlite` and `mysql`. */
export async function largeRequestRows(context: Context): Promise<Row[]> {
  const rows = context.wants('sqlite') ? await rowsFor('SQLite', async () => ({})) : [];
  if (!context.wants('mysql')) return rows;
  const [mysql, redis] = [await context.own(startMysql()), await context.own(startRedis())];
  const emptyShop = async (): Promise<Env> => ({
    DATABASE_URL: await mysql.createDatabase(),
    REDIS_URL: redis.url,
    KEY_PREFIX: `${randomUUID()}:`,
  });
  return [...rows, ...(await rowsFor(mysql.flavor === 'mysql' ? 'MySQL' : 'MariaDB', emptyShop))];
}
