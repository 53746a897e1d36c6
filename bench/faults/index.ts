import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, startCluster } from '../../scripts/harness/index.js';
import { Traffic } from '../../test/stock/traffic/traffic.js';
import { audit, startDurableServers } from '../stock/servers.js';
import type { Row, Suite } from '../support/index.js';
import { CachedReads } from './cached-reads.js';
import { FAULTS } from './faults.js';

const SHOPPERS = 96;
const SKUS = 50;
const READS_PER_OPERATION = 4;
const GIVE_UP_MS = 1_800_000;

const METHOD = `${SHOPPERS} shoppers send every stock operation to three replicas, over three locations and a flash sale
that keeps selling out. Editors rename products and a category, and readers ask for them by id, in lists,
in searches and in the menu. A request that gets 503, or no answer in a second, goes to another replica
with the same key. These faults follow each other at even steps of the run: ${Object.keys(FAULTS).join('; ')}.
A kill is \`SIGKILL\`, so the operating system and its disk cache survive it.

The client works out from the answers alone what the database must hold. At the end it compares every
key, the ledger of every order, every level at every location and the sale's totals, and runs \`audit\`.
A read is stale if it shows an older name than an edit that was answered before the read was sent, and
is not marked as [a last good copy](cache.md). Refusals count as operations; retries do not.`;

/** Spreads the faults evenly over the run. Returns how many it caused. */
async function causeFaults(cluster: Cluster, rounds: number, progress: () => number) {
  const faults = Array.from({ length: rounds }, () => Object.entries(FAULTS)).flat();
  let caused = 0;
  for (const [name, fault] of faults) {
    while (progress() < (caused + 1) / (faults.length + 2)) await sleep(50);
    if (progress() >= 1) break;
    console.log(
      `${Math.round(100 * progress())}% after ${Math.round(process.uptime())} s: ${name}`,
    );
    await fault(cluster);
    caused++;
  }
  return caused;
}

function none(name: string, findings: string[]): Row {
  for (const finding of findings.slice(0, 10)) console.log(`${name}: ${finding}`);
  if (findings.length > 0) process.exitCode = 1;
  return { name, value: findings.length, unit: '', target: { atMost: 0 } };
}

export const suite: Suite = {
  title: 'A million operations under faults',
  async run(context) {
    const [total, rounds] = context.quick ? [60_000, 1] : [1_000_000, 4];
    const servers = await startDurableServers(context);
    const cluster = await context.own(startCluster({ ...servers, nginx: false }));
    const traffic = new Traffic(cluster, { shoppers: SHOPPERS, skus: SKUS });
    const cached = new CachedReads(cluster);
    await traffic.prepare();
    await cached.prepare();

    const start = performance.now();
    const progress = () => (traffic.operations + cached.reads) / total;
    function goesOn(): boolean {
      if (performance.now() - start > GIVE_UP_MS) throw new Error('The run did not end in time');
      return progress() < 1;
    }
    const [faults] = await Promise.all([
      causeFaults(cluster, rounds, progress),
      traffic.run(goesOn),
      cached.run(goesOn, () => cached.reads > READS_PER_OPERATION * traffic.operations),
    ]);
    const seconds = (performance.now() - start) / 1000;
    console.log('Outcomes:', Object.fromEntries(traffic.outcomes));

    const { lost, unanswered, miscounted, oversold } = await traffic.check();
    const count = (name: string, value: number): Row => ({ name, value, unit: '' });
    const rows = [
      count('Stock operations', traffic.operations),
      count('Cached reads', cached.reads),
      count('Catalog edits meanwhile', cached.edits),
      count('Faults', faults),
      count('Retries', traffic.client.retries + cached.client.retries),
      none('Operations answered as done, and lost', lost),
      none('Operations applied, though refused', unanswered),
      none('Orders, levels and totals that differ from the answers', miscounted),
      none('Sales past the stock, the quota or a limit', oversold),
      none('Stale reads', cached.stale),
      count('Reads marked as a last good copy', cached.markedStale),
      { name: 'The run', value: seconds, unit: 's', detail: true },
      await audit(cluster),
    ];
    return { method: METHOD, rows };
  },
};
