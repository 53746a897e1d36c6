import type { Context, Row, Suite } from '../support/index.js';
import { carts } from './carts.js';
import { expiry } from './expiry.js';
import { hotSku } from './hot-sku.js';
import { CONNECTIONS } from './load.js';
import { locations, LOCATIONS_METHOD } from './locations.js';
import { longLedger } from './long-ledger.js';
import { audit, type Servers, startDurableServers } from './servers.js';
import { openShop, type Shop } from './shops.js';
import { WORKLOAD_PARTS, workloads } from './workloads.js';

const METHOD = `Three replicas and ${CONNECTIONS} connections from wrk, with no nginx, on one machine
with Redis and the database. Commits are durable: \`innodb_flush_log_at_trx_commit=1\` and
\`sync_binlog=1\`. The redo log has 1 GB. Every order has a new random key and a reference, and a cart has three lines. Zipf
gives the nth of 10,000 SKUs a weight of 1/n. Release 0.1.0 is built from git history, and has three
replicas and a database of its own. The 1 ms is added to each round trip by a proxy, which shares the
processors. After a warm-up, rivals take turns for three to five rounds, and a figure is the median.
${LOCATIONS_METHOD}

The other baselines are three processes of bare \`node:http\`. Two of them write the same tables and
ledger, but keep no idempotency record; each round checks the units gone against the orders answered.
A latency is that of the replica that did worst. While holds expire, the other orders come at a fixed
200 a second at most. The run ends with \`audit\`.

The baselines wait for a commit on every order, and the service is bound by the processors, so those
ratios rise with more cores or a slower disk. Unlike 0.1.0, each order also goes to the feed, whose cost is under
[Events](#events-and-bulk-edits). Carts that
share SKUs are committed one batch after another, so their rate is bound by how fast one database
thread gets through a batch, while carts drawn evenly use every core.`;

async function besideTheRelease(context: Context, servers: Servers, ours: Shop): Promise<Row[]> {
  const release = await openShop(context, servers, { release: true });
  const rows = context.wants('carts') ? await carts(context, { ours, release }) : [];
  if (context.wants('locations')) {
    const five = await openShop(context, servers);
    rows.push(...(await locations(context, { one: ours, five, release })));
    await audit(five);
    await five.stop();
  }
  await release.stop();
  return rows;
}

async function onLoopback(context: Context, servers: Servers): Promise<Row[]> {
  const ours = await openShop(context, servers);
  const needsRelease = ['carts', 'locations'].some(context.wants);
  const rows = needsRelease ? await besideTheRelease(context, servers, ours) : [];
  if (context.wants('hot')) rows.push(...(await hotSku(context, ours)));
  if (context.wants('expiry')) rows.push(...(await expiry(context, ours)));
  rows.push(...(await workloads(context, ours)));
  if (context.wants('ledger')) rows.push(...(await longLedger(context, ours)));
  rows.push(await audit(ours));
  await ours.stop();
  return rows;
}

async function overANetwork(context: Context, servers: Servers): Promise<Row[]> {
  const ours = await openShop(context, servers, { delayMs: 1 });
  const release = await openShop(context, servers, { delayMs: 1, release: true });
  const rows = await carts(context, { ours, release }, ', 1 ms to each server');
  await Promise.all([ours.stop(), release.stop()]);
  return rows;
}

export const suite: Suite = {
  title: 'Stock',
  async run(context) {
    const servers = await startDurableServers(context);
    // First, since the database is still busy with the long ledger after that part has ended.
    const delayed = context.wants('network') ? await overANetwork(context, servers) : [];
    const parts = ['carts', 'locations', 'hot', 'expiry', 'ledger', ...WORKLOAD_PARTS];
    const rows = parts.some(context.wants) ? await onLoopback(context, servers) : [];
    return { method: METHOD, rows: [...rows, ...delayed] };
  },
};
