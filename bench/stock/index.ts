import {
  type Cluster,
  runCli,
  startCluster,
  startMysql,
  startRedis,
} from '../../scripts/harness/index.js';
import type { Context, Row, Suite } from '../support/index.js';
import { carts } from './carts.js';
import { expiry } from './expiry.js';
import { hotSku } from './hot-sku.js';
import { cartsOf, CONNECTIONS, drive, ordersOf } from './load.js';
import { longLedger } from './long-ledger.js';
import { seedSkus, SKU_COUNT } from './seed.js';
import { WORKLOAD_PARTS, workloads } from './workloads.js';

/** Three processes that compile their hot paths on the cores that they serve from take this long. */
const WARM_UP_SECONDS = 14;

/** With the harness's small log, InnoDB stops all writers for a checkpoint every few seconds. */
const REDO_LOG = ['--loose-innodb-log-file-size=1G', '--loose-innodb-redo-log-capacity=1G'];

const METHOD = `Three replicas and ${CONNECTIONS} connections from wrk, with no nginx, on one machine
with Redis and the database. Commits are durable: \`innodb_flush_log_at_trx_commit=1\` and
\`sync_binlog=1\`. The redo log has 1 GB. Every order has a new random key and a reference, and a cart has three lines. Zipf
gives the nth of 10,000 SKUs a weight of 1/n. Release 0.1.0 is built from git history, and has three
replicas and a database of its own. The 1 ms is added to each round trip by a proxy, which shares the
processors. After a warm-up, rivals take turns for three to five rounds, and a figure is the median.

The other baselines are three processes of bare \`node:http\`. Two of them write the same tables and
ledger, but keep no idempotency record; each round checks the units gone against the orders answered.
A latency is that of the replica that did worst. While holds expire, the other orders come at a fixed
200 a second at most. The run ends with \`audit\`.

The baselines wait for a commit on every order, and the service is bound by the processors, so those
ratios rise with more cores or a slower disk. A replica's profile is flat: socket writes are 14% of it,
the MySQL driver 9%, Fastify and validation 10%, garbage collection 4% and async context 4%. Carts that
share SKUs are committed one batch after another, so their rate is bound by how fast one database
thread gets through a batch, while carts drawn evenly use every core.`;

async function assertDurable({ mysql }: Pick<Cluster, 'mysql'>): Promise<void> {
  const [row] = await mysql.query(
    'SELECT @@innodb_flush_log_at_trx_commit = 1 AND @@sync_binlog = 1 AND @@log_bin AS durable',
  );
  if (!row?.durable) throw new Error('The database does not commit durably');
}

async function audit({ env }: Cluster): Promise<Row> {
  const start = performance.now();
  const { code, output } = await runCli(['audit'], env);
  if (code !== 0) throw new Error(output);
  return { name: '`audit` of all that', value: (performance.now() - start) / 1000, unit: 's' };
}

async function oneShop(context: Context, servers: Pick<Cluster, 'mysql' | 'redis'>) {
  const cluster = await context.own(startCluster({ ...servers, nginx: false }));
  await seedSkus(cluster);
  for (const script of [ordersOf(['"hot"']), cartsOf(SKU_COUNT)]) {
    await drive(cluster.replicas, cluster.serviceToken, { script, seconds: WARM_UP_SECONDS / 2 });
  }
  const rows = context.wants('hot') ? await hotSku(context, cluster) : [];
  if (context.wants('expiry')) rows.push(...(await expiry(context, cluster)));
  rows.push(...(await workloads(context, cluster)));
  if (context.wants('ledger')) rows.push(...(await longLedger(context, cluster)));
  return [...rows, await audit(cluster)];
}

export const suite: Suite = {
  title: 'Stock',
  async run(context) {
    const servers = {
      mysql: await context.own(startMysql({ args: REDO_LOG })),
      redis: await context.own(startRedis()),
    };
    await assertDurable(servers);
    const rows: Row[] = [];
    if (context.wants('carts')) rows.push(...(await carts(context, servers, 0)));
    if (context.wants('network')) rows.push(...(await carts(context, servers, 1)));
    const others = ['hot', 'expiry', 'ledger', ...WORKLOAD_PARTS];
    if (others.some(context.wants)) rows.push(...(await oneShop(context, servers)));
    return { method: METHOD, rows };
  },
};
