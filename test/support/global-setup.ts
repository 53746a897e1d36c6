import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { TestProject } from 'vitest/node';
import {
  ensurePrograms,
  LOOPBACK,
  type MysqlServer,
  type RedisLayout,
  startAnyRedis,
  startMysql,
  TEST_PROGRAMS,
  TOPOLOGIES,
  type Topology,
} from '../../scripts/harness/index.js';

declare module 'vitest' {
  interface ProvidedContext {
    topology: Topology;
    redisUrl: string;
    redisLayout: RedisLayout;
    mysqlStarterUrl: string;
  }
}

/** Nothing kills the shared server, and each of its many databases is migrated from nothing. */
const WITHOUT_SYNC = [
  '--innodb-flush-log-at-trx-commit=2',
  '--sync-binlog=0',
  '--loose-innodb-file-per-table=OFF',
  '--loose-debug-no-sync',
];

/** One Redis and one MySQL for all tests that don't break them. See servers.ts. */
export default async function setup(project: TestProject) {
  await ensurePrograms(...TEST_PROGRAMS);
  const topology = (process.env.REDIS_TOPOLOGY ?? 'server') as Topology;
  if (!TOPOLOGIES.includes(topology)) throw new Error(`REDIS_TOPOLOGY is not in ${TOPOLOGIES}`);
  const redis = await startAnyRedis('server');
  const group = topology === 'server' ? undefined : await startAnyRedis(topology);
  const { address, masterUrls, ports } = group ?? redis;

  // MySQL takes seconds to start, so it waits until a test file asks for it.
  let mysql: Promise<MysqlServer> | undefined;
  const starter = createServer((_, response) => {
    (mysql ??= startMysql({ args: WITHOUT_SYNC })).then(
      (server) => response.end(JSON.stringify({ url: server.url(), flavor: server.flavor })),
      (error) => response.writeHead(500).end(String(error)),
    );
  }).listen(0, LOOPBACK);
  await once(starter, 'listening');

  const { port } = starter.address() as AddressInfo;
  project.provide('topology', topology);
  project.provide('redisUrl', redis.address.redisUrl);
  project.provide('redisLayout', { address, masterUrls, ports });
  project.provide('mysqlStarterUrl', `http://${LOOPBACK}:${port}`);

  return async () => {
    starter.close();
    await Promise.allSettled([redis.stop(), group?.stop(), mysql?.then((server) => server.stop())]);
  };
}
