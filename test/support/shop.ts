import type { INestApplication } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { randomBytes } from 'node:crypto';
import supertest from 'supertest';
import { afterAll, beforeAll, describe } from 'vitest';
import { type Env, tempFolder } from '../../scripts/harness/index.js';
import { AppModule } from '../../src/app.module.js';
import { CacheService } from '../../src/cache/index.js';
import { serveApiDocs } from '../../src/ops/openapi/api-docs.js';
import { parseSettings } from '../../src/platform/config/settings.js';
import { Database } from '../../src/platform/database/database.js';
import { HttpAdapter } from '../../src/platform/http/http-adapter.js';
import { JsonLogger } from '../../src/platform/logger.js';
import { freshDatabase, sharedRedisEnv } from './servers.js';

/** SQLite with in-process locks, or MySQL or MariaDB with Redis. */
export type Backend = 'sqlite' | 'mysql';

/** One statement may store 100,000 rows, which can take longer than a request is given. */
const FIXTURE = { timeoutMs: 60_000 };

/** A supertest client that sends the token with every request. */
export function clientOf(url: string, token?: string) {
  const agent = supertest.agent(url);
  return token ? agent.auth(token, { type: 'bearer' }) : agent;
}

/** The whole service inside the test's process, on an empty database, listening on loopback. */
export async function startShop(backend: Backend, overrides: Env = {}) {
  const folder = tempFolder('shop');
  const random = () => randomBytes(12).toString('hex');
  const env: Env = {
    LOG_LEVEL: 'error',
    DATA_DIR: folder.path,
    KEY_PREFIX: `${random()}:`,
    ADMIN_TOKEN: random(),
    SERVICE_TOKEN: random(),
    METRICS_TOKEN: random(),
    ...(backend === 'mysql' && {
      DATABASE_URL: overrides.DATABASE_URL ?? (await freshDatabase()),
      ...(!('REDIS_URL' in overrides) && sharedRedisEnv()),
    }),
    ...overrides,
  };
  const settings = parseSettings(env);
  const module = await Test.createTestingModule({ imports: [AppModule.forRoot(settings)] })
    .setLogger(new JsonLogger(settings))
    .compile();
  const app: INestApplication = module.createNestApplication(new HttpAdapter(settings));
  serveApiDocs(app);
  await app.listen(0, '127.0.0.1');
  const url = await app.getUrl();
  return {
    app,
    url,
    backend,
    /** For `runCli`, or for a second shop on the same data. */
    env,
    anyone: clientOf(url),
    service: clientOf(url, env.SERVICE_TOKEN),
    admin: clientOf(url, env.ADMIN_TOKEN),
    /** Direct SQL, behind the cache's back. */
    sql: <Rows = any[]>(sql: string, parameters?: unknown[]) =>
      app
        .get(CacheService)
        .bypass(() =>
          app.get(Database).transaction((tx) => tx.query<Rows>(sql, parameters), FIXTURE),
        ),
    async stop() {
      await app.close();
      await folder.remove();
    },
  };
}

export type Shop = Awaited<ReturnType<typeof startShop>>;

/** A shop that lasts for the enclosing `describe`. Its fields are set once the tests run. */
export function useShop(backend: Backend, overrides?: Env): Shop {
  const shop = { backend } as Shop;
  beforeAll(async () => void Object.assign(shop, await startShop(backend, overrides)));
  afterAll(() => shop.stop?.());
  return shop;
}

/** Runs the same tests on both backends. */
export function describeShop(name: string, tests: (shop: Shop) => void, overrides?: Env) {
  describe.each<Backend>(['sqlite', 'mysql'])(`${name} on %s`, (backend) =>
    tests(useShop(backend, overrides)),
  );
}
