import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../../scripts/harness/index.js';
import { anyOf } from '../../test/stock/traffic/shopper.js';

const OUTAGE_MS = 1500;
/** Longer than the database lets a silent transaction keep its rows. */
const LONG_FREEZE_MS = 6000;

type Server = Cluster['mysql' | 'redis'] | Cluster['replicas'][number];

async function kill(server: Server): Promise<void> {
  await server.kill();
  await sleep(OUTAGE_MS);
  await server.restart();
}

async function freeze(server: Server, ms = OUTAGE_MS): Promise<void> {
  server.freeze();
  await sleep(ms);
  server.thaw();
}

/** Each resolves once what it broke is running again. */
export const FAULTS: Record<string, (cluster: Cluster) => Promise<unknown>> = {
  'a replica is killed': ({ replicas }) => kill(anyOf(replicas)),
  'Redis is flushed': ({ redis }) => redis.command('FLUSHALL'),
  'a replica is frozen for six seconds': ({ replicas }) => freeze(anyOf(replicas), LONG_FREEZE_MS),
  'Redis is frozen': async ({ redis }) => {
    await redis.command('SAVE');
    await freeze(redis);
  },
  'the database is killed': ({ mysql }) => kill(mysql),
  'Redis is killed, and comes back from an old snapshot': ({ redis }) => kill(redis),
  'the database is frozen': ({ mysql }) => freeze(mysql),
};
