import { setTimeout as sleep } from 'node:timers/promises';
import { DataSource } from 'typeorm';
import {
  type MysqlClient,
  type Replica,
  startMysql,
  startRedis,
  startReplica,
} from '../../scripts/harness/index.js';
import { CacheClockMigration } from '../../src/cache/typeorm/cache-clock-migration.js';
import { formatNumber } from '../support/format.js';
import { type Context, median, type Row } from '../support/index.js';
import type { LibraryName } from './libraries.js';

const OURS = 'catalog-service/cache';
const PEERS = ['BentoCache', 'cache-manager'] as const;
const WRITE_INTERVAL_MS = 150;

async function ask(server: Replica, path: string): Promise<number> {
  const response = await fetch(server.url + path);
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${text}`);
  return Number(text);
}

async function createItems(mysql: MysqlClient): Promise<string> {
  const url = await mysql.createDatabase();
  const database = await new DataSource({
    type: 'mysql',
    url,
    migrations: [CacheClockMigration],
  }).initialize();
  await database.runMigrations();
  await database.query('CREATE TABLE item (id INT PRIMARY KEY, version INT, description TEXT)');
  const rows = Array.from({ length: 1001 }, (_, id) => [id, 0, 'x'.repeat(1000)]);
  await database.query('INSERT INTO item VALUES ?', [rows]);
  await database.destroy();
  return url;
}

/** A read is stale if it shows less than a write that was answered before the read was sent. */
async function countStaleReads(name: string, servers: Replica[], seconds: number): Promise<Row> {
  const writes = Math.round((seconds * 1000) / WRITE_INTERVAL_MS);
  let [answered, reads, stale, isWriting] = [0, 0, 0, true];
  async function write(): Promise<void> {
    for (let version = 1; version <= writes; version++) {
      const interval = sleep(WRITE_INTERVAL_MS);
      answered = await ask(servers[version % servers.length]!, `/write/${version}`);
      await interval;
    }
  }
  async function read(server: Replica): Promise<void> {
    for (; isWriting; reads++) {
      const atLeast = answered;
      if ((await ask(server, '/read')) < atLeast) stale++;
    }
  }
  const writing = write().finally(() => (isWriting = false));
  await Promise.all([writing, ...[...servers, ...servers].map(read)]);
  return {
    name: `Stale reads of ${name}, in ${formatNumber(reads)} around ${writes} writes`,
    value: stale,
    unit: 'reads',
    ...(name === OURS && { target: { atMost: 0 } }),
  };
}

export async function library(context: Context): Promise<Row[]> {
  const [mysql, redis] = [await context.own(startMysql()), await context.own(startRedis())];
  const options = {
    entry: 'bench/cache/library-server.ts',
    execArgv: ['--import', import.meta.resolve('tsx')],
    readyPath: '/read',
  };
  const entrants = [];
  for (const name of [OURS, ...PEERS] satisfies LibraryName[]) {
    const env = { LIBRARY: name, DATABASE_URL: await createItems(mysql), REDIS_URL: redis.url };
    const servers = await Promise.all([1, 2, 3].map(() => context.own(startReplica(env, options))));
    const staleReads = await countStaleReads(name, servers, context.seconds(9));
    await Promise.all(servers.map((server) => server.stop()));
    await redis.command('FLUSHALL');
    const server = await context.own(startReplica({ ...env, ALONE: 'true' }, options));
    entrants.push({ name, server, staleReads, rates: [] as number[] });
  }

  // They take turns, so that a slow moment of the machine hits all. The first round warms up.
  for (let round = 0; round <= (context.quick ? 1 : 3); round++) {
    for (const { server, rates } of entrants) {
      const rate = await ask(server, '/hits/1');
      if (round > 0) rates.push(rate);
    }
  }
  await Promise.all([...entrants.map(({ server }) => server.stop()), mysql.stop(), redis.stop()]);

  const [ours, ...peers] = entrants.map(({ name, rates }) => ({ name, value: median(rates) }));
  const hits = { name: "The library's memory hit", value: ours!.value, unit: 'reads/s' };
  return [
    ...peers.map((baseline) => ({ ...hits, baseline, target: { atLeast: 1 } })),
    ...entrants.map(({ staleReads }) => staleReads),
  ];
}
