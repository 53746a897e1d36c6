import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { TestProject } from 'vitest/node';
import {
  ensurePrograms,
  LOOPBACK,
  type MysqlServer,
  startMysql,
  startRedis,
  TEST_PROGRAMS,
} from '../../scripts/harness/index.js';

declare module 'vitest' {
  interface ProvidedContext {
    redisUrl: string;
    mysqlStarterUrl: string;
  }
}

/** One Redis and one MySQL for all tests that don't break them. See servers.ts. */
export default async function setup(project: TestProject) {
  await ensurePrograms(...TEST_PROGRAMS);
  const redis = await startRedis();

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
  project.provide('redisUrl', redis.url);
  project.provide('mysqlStarterUrl', `http://${LOOPBACK}:${port}`);

  return async () => {
    starter.close();
    await Promise.allSettled([redis.stop(), mysql?.then((server) => server.stop())]);
  };
}
