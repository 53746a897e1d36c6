import { startCluster } from '../../scripts/harness/index.js';
import { CONNECTIONS } from '../stock/load.js';
import { audit, startDurableServers } from '../stock/servers.js';
import { REQUEST_EVERY_MS, type Row, type Suite } from '../support/index.js';
import { BURST_SECONDS, drop } from './drop.js';
import { rates } from './rates.js';
import { lostWithRedis } from './redis-killed.js';
import { PER_CUSTOMER } from './sale.js';
import { type Seller, theRecipe, theService } from './sellers.js';

const METHOD = `Three replicas and ${CONNECTIONS} connections, with commits as durable as under
[Stock](#stock). Each order is for one unit, has a new key, and comes from a new customer under a limit
of ${PER_CUSTOMER}. Rates are from wrk with no nginx: the median of five rounds in which the rivals take turns.

The recipe, \`bench/sales/recipe-server.ts\`, is three processes of bare \`node:http\`. A Redis script checks the
key, window, quota and limit and queues the order, and the buyer is answered then. One worker stores
the queue in batches of up to 1,000, and may catch up after the round. It checks no token or input, and
keeps no stock, ledger or events. For the losses, Redis gets \`SIGKILL\` two seconds into a rush and
starts again a second later. Without its append-only file, the recipe also loses the quota and each
customer's total. With \`appendfsync everysec\` it would survive that kill, but not a loss of power;
and no setting of that file protects it in a failover.

The tries for 1,000 units go through nginx, in runs of wrk of ${BURST_SECONDS} s each until 100,000 are answered, and the p99 is
that of the worst run. Another client asks for the menu every ${REQUEST_EVERY_MS} ms. The run ends with \`audit\`.

The rates are bound by the processors. A sale order also reads and writes the customer's total. A refusal
spares the database most of its work, but a replica still parses, checks and answers it.
The menu waits its turn in the same busy processes.`;

const SYNCED = ['--appendonly', 'yes', '--appendfsync', 'always'];

export const suite: Suite = {
  title: 'Flash sales',
  async run(context) {
    const cluster = await context.own(startCluster(await startDurableServers(context)));
    const service = await theService(cluster);
    const recipes: Record<string, Seller> = {};
    if (context.wants('recipe')) {
      recipes['the recipe'] = await theRecipe(context, cluster);
      recipes['the recipe with `appendfsync always`'] = await theRecipe(context, cluster, SYNCED);
    }

    const rows: Row[] = [];
    if (context.wants('rates')) rows.push(...(await rates(context, cluster, service, recipes)));
    if (context.wants('drop')) rows.push(...(await drop(context, cluster)));
    if (context.wants('recipe')) {
      rows.push({ ...(await lostWithRedis('the service', service)), target: { atMost: 0 } });
      for (const [name, recipe] of Object.entries(recipes)) {
        rows.push(await lostWithRedis(name, recipe));
      }
    }
    await audit(cluster);
    return { method: METHOD, rows };
  },
};
