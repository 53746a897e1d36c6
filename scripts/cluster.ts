import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { adminTokenFile, readOrCreateToken } from '../src/platform/config/environment.js';
import { parseSettings } from '../src/platform/config/settings.js';
import { databaseName, type Env, isFree, startCluster } from './harness/index.js';

/** The cluster brings its own servers and stays on loopback, whatever .env says. */
const OWN_SETTINGS =
  /^(HOST|PORT|REPLICA_ID|DATABASE_(URL|TLS|CA_FILE)|REDIS_(URL|CA_FILE|SENTINEL.*|CLUSTER_NODES)|REDLOCK_URLS)$/;

async function main(): Promise<void> {
  if (existsSync('.env')) process.loadEnvFile();
  const given: Env = Object.fromEntries(
    Object.entries(process.env).filter(([name, value]) => value && !OWN_SETTINGS.test(name)),
  );
  const settings = parseSettings({ ...given, PORT: process.env.PORT, BINLOG: undefined });
  if (settings.PORT === 0 || !(await isFree(settings.PORT))) {
    throw new Error(`Port ${settings.PORT} is not available. Set PORT to another.`);
  }
  const tokenFile = given.ADMIN_TOKEN ? undefined : adminTokenFile(settings);

  console.log('Starting the database, Redis, 3 replicas and nginx…');
  const cluster = await startCluster({
    env: {
      SEED_DEMO: 'true',
      BINLOG: 'true',
      KEY_PREFIX: settings.KEY_PREFIX,
      SERVICE_TOKEN: undefined,
      ADMIN_TOKEN: tokenFile && readOrCreateToken(tokenFile),
      ...given,
    },
    nginx: { port: settings.PORT },
    onOutput: (text) => process.stdout.write(text),
  });
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => void cluster.stop().then(() => process.exit(0)));
  }

  const { mysql, redis, replicas } = cluster;
  const socket = join(mysql.folder, 'socket');
  const lines = [
    ['Shop', cluster.url],
    ['Admin token', `in ${tokenFile ?? 'the setting ADMIN_TOKEN'}`],
    ...replicas.map(({ url, pid }, index) => [`Replica ${index + 1}`, `${url} (pid ${pid})`]),
    ['Database', `${mysql.flavor} -u root -S ${socket} ${databaseName(cluster.databaseUrl)}`],
    ['Redis', `redis-cli -p ${redis.port}`],
  ].map(([name, value]) => `  ${name!.padEnd(12)} ${value}`);
  console.log(`\n${lines.join('\n')}\n\nReady. Ctrl-C stops everything and discards the data.`);
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
