import { setTimeout as sleep } from 'node:timers/promises';
import { queryDatabase, startCluster } from '../../scripts/harness/index.js';
import { type Context, median, type Row } from '../support/index.js';
import { asAdmin } from './menu.js';

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function freshness(context: Context): Promise<Row[]> {
  const env = { SEED_DEMO: 'true', BINLOG: 'true' };
  const cluster = await context.own(startCluster({ nginx: false, env }));
  const { mysql, redis, replicas } = cluster;
  let [asked, changes] = [replicas, 0];

  const everyReplicaShows = (path: string, text: string): Promise<unknown> =>
    Promise.all(
      asked.map((replica) =>
        replica.waitUntil(async () =>
          (await (await fetch(replica.url + path)).text()).includes(text),
        ),
      ),
    );
  async function directChange(): Promise<number> {
    const name = `Change ${++changes}.`;
    await queryDatabase(cluster.databaseUrl, 'UPDATE category SET name = ? WHERE id = 1', [name]);
    return timed(() => everyReplicaShows('/categories/1', name));
  }
  async function healing(server: typeof mysql | typeof redis): Promise<number> {
    await server.kill();
    await everyReplicaShows('/health/ready', '"status":"degraded"');
    await sleep(3000);
    await server.restart();
    return timed(() => everyReplicaShows('/health/ready', '"status":"ok"'));
  }
  async function repeat(measure: () => Promise<number>): Promise<number[]> {
    const samples = [];
    for (let n = 0; n < 20; n++) samples.push(await measure());
    return samples;
  }

  const write = (): Promise<void> =>
    asAdmin(cluster, 'PATCH', '/categories/1', { name: `${++changes}` });
  const writes = await repeat(() => timed(write));
  const direct = await repeat(directChange);
  const [redisBack, databaseBack] = [await healing(redis), await healing(mysql)];
  // Killing each in turn hits the follower at least once.
  const takeovers = [];
  for (const victim of replicas) {
    asked = replicas.filter((replica) => replica !== victim);
    await directChange();
    await victim.kill();
    takeovers.push(await directChange());
    await victim.restart();
  }
  await cluster.stop();

  const ms = (name: string, value: number, atMost?: number): Row => ({
    name,
    value,
    unit: 'ms',
    ...(atMost && { target: { atMost } }),
  });
  const recoveries = [
    ms('Direct SQL shows after the follower is killed', Math.max(...takeovers), 5000),
    ms('Healed after Redis returns', redisBack, 10_000),
    ms('Healed after the database returns', databaseBack, 10_000),
  ];
  return [
    ms('A catalog write, median', median(writes)),
    ms('Direct SQL shows on 3 replicas, worst of 20', Math.max(...direct), 1000),
    ...recoveries.map((row) => ({ ...row, detail: true })),
  ];
}
