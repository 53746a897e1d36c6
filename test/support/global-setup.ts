import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { TestProject } from 'vitest/node';
import {
  ensurePrograms,
  LOOPBACK,
  type MysqlServer,
  type RedisAddress,
  startMysql,
  startRedis,
  startRedisCluster,
  startRedisSentinel,
  TEST_PROGRAMS,
} from '../../scripts/harness/index.js';

const GROUPS = { server: undefined, sentinel: startRedisSentinel, cluster: startRedisCluster };
type Topology = keyof typeof GROUPS;

declare module 'vitest' {
  interface ProvidedContext {
    topology: Topology;
    redisUrl: string;
    redisAddress: RedisAddress;
    redisMasterUrls: string[];
    mysqlStarterUrl: string;
  }
}

/** One Redis and one MySQL for all tests that don't break them. See servers.ts. */
export default async function setup(project: TestProject) {
  await ensurePrograms(...TEST_PROGRAMS);
  const redis = await startRedis();

  const topology = (process.env.REDIS_TOPOLOGY ?? 'server') as Topology;
  if (!(topology in GROUPS)) throw new Error('REDIS_TOPOLOGY must be server, sentinel or cluster');
  // So patient that a busy machine causes no failover.
  const group = await GROUPS[topology]?.({ failAfterMs: 60_000 });
  const masters = group?.servers.slice(0, group.servers.length / 2) ?? [redis];

  // MySQL takes seconds to start, so it waits until a test file asks for it.
  let mysql: Promise<MysqlServer> | undefined;
  const starter = createServer((_, response) => {
    (mysql ??= startMysql()).then(
      (server) => response.end(JSON.stringify({ url: server.url(), flavor: server.flavor })),
      (error) => response.writeHead(500).end(String(error)),
    );
  }).listen(0, LOOPBACK);
  await once(starter, 'listening');

  const { port } = starter.address() as AddressInfo;
  project.provide('topology', topology);
  project.provide('redisUrl', redis.url);
  project.provide('redisAddress', group?.address ?? { redisUrl: redis.url });
  project.provide(
    'redisMasterUrls',
    masters.map(({ url }) => url),
  );
  project.provide('mysqlStarterUrl', `http://${LOOPBACK}:${port}`);

  return async () => {
    starter.close();
    await Promise.allSettled([redis.stop(), group?.stop(), mysql?.then((server) => server.stop())]);
  };
}
