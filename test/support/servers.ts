import { inject } from 'vitest';
import {
  commandOn,
  type Flavor,
  startAnyRedis,
  mysqlClient,
  redisClient,
  redisEnv,
} from '../../scripts/harness/index.js';

// Other test files use these servers at the same time. A test that flushes, freezes or
// kills a server starts its own; one that shares Redis uses a key prefix of its own.

/** What `sharedRedis` is: one server, except under `npm run check:redis`. */
export const topology = inject('topology');

/** For `startRedisProxy`. */
export const sharedRedisLayout = () => inject('redisLayout');

/** To spread into the options of the lock or the cache. */
export const sharedRedis = () => sharedRedisLayout().address;

/** The same, as the settings of a shop or a replica. */
export const sharedRedisEnv = () => redisEnv(sharedRedis());

export const sharedRedisCommand = commandOn(sharedRedisLayout());

/** A Redis of the same topology, for a test that breaks it. */
export const startOwnRedis = () => startAnyRedis(topology);

/** Always a single server. */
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
