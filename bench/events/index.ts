import { startCluster } from '../../scripts/harness/index.js';
import { CONNECTIONS } from '../stock/load.js';
import { seedSkus } from '../stock/seed.js';
import type { Context, Row, Suite } from '../support/index.js';
import { bulkPrices, bulkPricesMethod } from './bulk-prices.js';
import { backlog, delay, SAMPLES } from './delay.js';
import { pages } from './pages.js';
import { sales, WARM_UP_SECONDS } from './sales.js';
import { webhooks, webhooksMethod } from './webhooks.js';

const FEED_PARTS = ['hot', 'carts', 'delay', 'backlog', 'pages'];

const FEED_METHOD = `Three replicas, Redis and the database share one machine, and commits are durable. Sales come from
${CONNECTIONS} connections of wrk, after a warm-up of ${WARM_UP_SECONDS} s, and their rates are means of rounds in which the two
sides take turns. On one side orders carry a named token, and a reader follows the whole feed and
checks its levels against the database. The other side is the same build with a preloaded module that
takes out the outbox's statement and the feed's polls. It uses a token from the settings, and still
writes the ledger's \`actor\`.

The delay is taken over ${SAMPLES} orders in a row, from just before each is sent, so it includes the commit.
The import's events are put in the outbox by SQL, so that row leaves out the import itself.`;

async function feed(context: Context): Promise<Row[]> {
  const cluster = await context.own(startCluster({ nginx: false }));
  await seedSkus(cluster);
  const rows: Row[] = [];
  if (context.wants('hot') || context.wants('carts')) rows.push(...(await sales(context, cluster)));
  if (context.wants('delay')) rows.push(...(await delay(context, cluster)));
  if (context.wants('backlog')) rows.push(...(await backlog(cluster)));
  if (context.wants('pages')) rows.push(...(await pages(context, cluster)));
  await cluster.stop();
  return rows;
}

export const suite: Suite = {
  title: 'Events and bulk edits',
  async run(context) {
    const rows = FEED_PARTS.some(context.wants) ? await feed(context) : [];
    if (context.wants('webhooks')) rows.push(...(await webhooks(context)));
    if (context.wants('bulk')) rows.push(...(await bulkPrices(context)));
    return { method: [FEED_METHOD, webhooksMethod, bulkPricesMethod].join('\n\n'), rows };
  },
};
