import { inject } from 'vitest';
import { type Flavor, mysqlClient, redisClient } from '../../scripts/harness/index.js';

// Other test files use these servers at the same time. A test that flushes, freezes or
// kills a server starts its own; one that shares Redis uses a key prefix of its own.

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
