import { once } from 'node:events';
import { cp, writeFile } from 'node:fs/promises';
import { get, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import {
  inProject,
  run,
  startPostgres,
  startProxy,
  startRedis,
  startReplica,
} from '../../../scripts/harness/index.js';
import { recordHistory } from '../../cache/history.js';
import { clientOf } from '../../support/shop.js';
import { times } from '../../support/steps.js';

/** What the example needs beside the package. */
export const CACHE_NEIGHBOURS = [
  '@nestjs/platform-express',
  '@nestjs/typeorm',
  'pg',
  'typeorm',
  'zod',
];

const SEED = Number(process.env.SEED ?? 20_261_225);

/** Compiles the cache's example in an app that has the package, and returns its main file. */
async function compileExample(app: string) {
  const folder = join(app, 'brands');
  await cp(inProject('examples/cache'), folder, { recursive: true });
  await cp(inProject('test/deploy/release/fixtures'), folder, { recursive: true });
  const config = { extends: './tsconfig.json', files: ['main.ts', 'cache-types.ts'] };
  await writeFile(join(folder, 'cache.json'), JSON.stringify(config));
  await run(join(app, 'node_modules/.bin/tsc'), ['-p', 'cache.json'], { cwd: folder });
  return join(folder, 'main.js');
}

/** Tests of `catalog-service/cache` as installed in `app`: three processes on Express and PostgreSQL. */
export function installedCache(app: string) {
  const stops: (() => Promise<unknown>)[] = [];
  async function own<T extends { stop(): Promise<unknown> }>(starting: Promise<T>) {
    const server = await starting;
    stops.unshift(() => server.stop());
    return server;
  }

  async function start() {
    const entry = await compileExample(app);
    const [postgres, redis] = [await own(startPostgres()), await own(startRedis())];
    const database = await new DataSource({ type: 'postgres', url: postgres.url }).initialize();
    stops.unshift(() => database.destroy());
    await database.query("ALTER DATABASE postgres SET log_statement = 'all'");
    const nodes = [];
    // One after another, because the first runs the migrations.
    while (nodes.length < 3) {
      const toRedis = await own(startProxy(redis.port));
      const env = { DATABASE_URL: postgres.url, REDIS_URL: toRedis.route(redis.url) };
      const { url } = await own(startReplica(env, { entry, readyPath: '/brands' }));
      nodes.push({ url, toRedis, http: clientOf(url) });
    }
    return { postgres, database, redis, nodes };
  }

  let rig: Awaited<ReturnType<typeof start>>;
  beforeAll(async () => void (rig = await start()));
  afterAll(async () => {
    for (const stop of stops) await stop();
  });

  it('500 cold requests on 3 processes cause one load', async () => {
    const { postgres, database, nodes } = rig;
    // The table stays locked until every request is sent, so none of them finds a stored entry.
    const answers = await database.transaction(async (tx) => {
      await tx.query('LOCK TABLE brand');
      const requests = times(500, (n) => get(`${nodes[n % 3].url}/brands/1`));
      const responses = requests.map((request) => once(request, 'response'));
      await Promise.all(requests.map((request) => once(request, 'finish')));
      // A process that answers a later request has read the earlier ones.
      await Promise.all(
        nodes.map(({ http }) => http.get('/brands').expect('X-Powered-By', 'Express')),
      );
      return responses;
    });
    const bodies = (await Promise.all(answers)).map(([response]) =>
      json(response as IncomingMessage),
    );
    expect(await Promise.all(bodies)).toEqual(times(500, () => ({ id: 1, name: 'Acme' })));

    await database.query("DO $$ BEGIN RAISE LOG 'all answered'; END $$");
    await postgres.waitForOutput(/all answered/);
    expect(postgres.output().match(/FROM "brand" "Brand" WHERE/g)).toHaveLength(1);
  });

  it(`no read is older than an answered write, under Redis faults (seed ${SEED})`, async () => {
    const { redis, nodes } = rig;
    const [{ toRedis: first }, { toRedis: second }] = nodes;
    const lasting = (ms: number, end: () => unknown) => sleep(ms).then(end);
    const faults = [
      () => redis.command('FLUSHALL'),
      () => redis.command('SAVE').then(() => lasting(600, redis.restart)),
      () => redis.kill().then(() => lasting(600, redis.restart)),
      () => (redis.freeze(), lasting(1500, redis.thaw)),
      () => (first.cut(), lasting(600, first.heal)),
      () => (second.blackhole(), lasting(1500, second.heal)),
    ];
    const subjects = [1, 2].map((id) => ({
      url: `/brands/${id}`,
      field: 'name',
      views: [`/brands/${id}`],
    }));
    subjects[0].views.push('/brands');
    // The list shows the first brand first, and the checker reads the first version in an answer.
    await nodes[0].http.patch('/brands/1').send({ name: '<v0>' }).expect(200);

    const history = await recordHistory({ nodes, subjects }, SEED, async ({ writes }) => {
      for (const fault of faults) {
        await fault();
        const goal = writes.length + 20;
        await vi.waitFor(() => expect(writes.length).toBeGreaterThan(goal), 30_000);
      }
    });
    expect(history.violations).toEqual([]);
    expect(history.unexpected).toEqual([]);
    expect(history.reads.length).toBeGreaterThan(history.writes.length);
  });
}
