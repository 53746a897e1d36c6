import { inject } from 'vitest';
import { type Flavor, mysqlClient, redisClient, redisEnv } from '../../scripts/harness/index.js';

// Other test files use these servers at the same time. A test that flushes, freezes or
// kills a server starts its own; one that shares Redis uses a key prefix of its own.

/** What `sharedRedis` is: one server, except under `npm run check:redis`. */
export const topology = inject('topology');

/** To spread into the options of the lock or the cache. */
export const sharedRedis = () => inject('redisAddress');

/** The same, as the settings of a shop or a replica. */
export const sharedRedisEnv = () => redisEnv(sharedRedis());

/** Runs a command on the master of `sharedRedis` that has `key`, which may be a KEYS pattern. */
export async function sharedRedisCommand<Reply = unknown>(
  name: string,
  key: string,
  ...args: (string | number | Buffer)[]
): Promise<Reply> {
  const masters = inject('redisMasterUrls').map(redisClient);
  const replies = masters.map((master) => master.command<Reply>(name, key, ...args));
  if (name.toUpperCase() === 'KEYS') return (await Promise.all(replies)).flat() as Reply;
  // The other masters of a Cluster answer MOVED.
  return Promise.any(replies);
}

/** Always a single server, for a test that puts a proxy before it. */
export const sharedRedisUrl = () => inject('redisUrl');

export async function sharedMysql() {
  const response = await fetch(inject('mysqlStarterUrl'));
  if (!response.ok) throw new Error(await response.text());
  const { url, flavor } = (await response.json()) as { url: string; flavor: Flavor };
  return mysqlClient(url, flavor);
}

/** The URL of a new, empty database on the shared server. */
export const freshDatabase = async () => (await sharedMysql()).createDatabase();

/** For `startCluster({ ...(await sharedServers()) })`. */
export const sharedServers = async () => ({
  mysql: await sharedMysql(),
  redis: redisClient(sharedRedisUrl()),
});
