import fc from 'fast-check';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startMysql } from '../../scripts/harness/index.js';
import { sharedMysql } from '../support/servers.js';
import { recordHistory } from './history.js';
import { type Node, startRig } from './support.js';

const SEED = Number(process.env.SEED ?? 20_261_225);
const isSearch = (view: string) => view.startsWith('/search');

test(`no unmarked answer is older than an answered write, under faults (seed ${SEED})`, async () => {
  const mysql = await startMysql();
  onTestFinished(async () => void (await mysql.stop()));
  const rig = await startRig(mysql, { SEED_DEMO: 'true' });
  onTestFinished(rig.stop);
  const { redis } = rig;
  const lasting = (ms: number, end: () => unknown) => sleep(ms).then(end);
  const faults: ((node: Node) => unknown)[] = [
    () => redis.command('FLUSHALL'),
    () => redis.command('SAVE').then(() => lasting(400, redis.restart)),
    () => redis.kill().then(() => lasting(400, redis.restart)),
    () => (redis.freeze(), lasting(1300, redis.thaw)),
    ({ toRedis }) => (toRedis.cut(), lasting(500, toRedis.heal)),
    ({ toDatabase }) => (toDatabase.cut(), lasting(500, toDatabase.heal)),
    ({ process }) => (process.freeze(), lasting(500, process.thaw)),
    ({ process }) => process.restart(),
    () => (mysql.freeze(), lasting(1500, mysql.thaw)),
    () => mysql.restart(),
  ];
  const plan = fc.tuple(
    fc.shuffledSubarray(faults, { minLength: faults.length }),
    fc.infiniteStream(fc.constantFrom(...rig.nodes)),
  );
  const [[order, victims]] = fc.sample(plan, { seed: SEED, numRuns: 1 });

  const history = await recordHistory(rig, SEED, async ({ writes }) => {
    for (const fault of order) {
      await fault(victims.next().value);
      const goal = writes.length + 9;
      await vi.waitFor(() => expect(writes.length).toBeGreaterThan(goal), 30_000);
    }
  });

  expect(history.violations).toEqual([]);
  expect(history.unexpected).toEqual([]);
  expect(history.reads.length).toBeGreaterThan(history.writes.length);
  expect(history.reads.some(({ view, version }) => isSearch(view) && version > 0)).toBe(true);
  expect(history.markedStale).toBeGreaterThan(0);
}, 120_000);

test('the same check finds stale answers once writes stop waiting out the lease', async () => {
  const entry = 'test/cache/fixtures/without-lease-wait.mjs';
  const rig = await startRig(await sharedMysql(), { SEED_DEMO: 'true' }, { entry });
  onTestFinished(rig.stop);
  // A read has 100 ms to catch a stale answer, so all the readers watch the same product.
  const subjects = [
    { url: '/products/1', field: 'name', views: ['/products/1', '/search?q=mug-blue'] },
  ];
  await recordHistory({ nodes: rig.nodes, subjects }, SEED, (history) =>
    vi.waitFor(() => {
      const views = history.violations.filter(({ version }) => version > 0).map(({ view }) => view);
      // Both from the index and from the cache.
      expect(new Set(views.map(isSearch))).toEqual(new Set([true, false]));
    }, 30_000),
  );
});
