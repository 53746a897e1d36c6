import { copyFile, readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import {
  freePort,
  inProject,
  isFree,
  run,
  startProcess,
  startRedis,
  startReplica,
  tempFolder,
} from '../../scripts/harness/index.js';
import { apiOf, forThisTest, times } from './support.js';

const tokenIn = async (folder: string) =>
  (await readFile(join(folder, 'data/admin-token'), 'utf8')).trim();

function emptyFolder() {
  const folder = tempFolder('run');
  onTestFinished(folder.remove);
  return folder.path;
}

it('`npm start` serves the demo shop, and a sale survives kill -9', async () => {
  const replica = await forThisTest(startReplica({}, { entry: 'dist/main.js', args: ['--demo'] }));
  const api = apiOf(replica.url, await tokenIn(replica.folder));
  const menu = (await api.get('/index/catalog.json')).body;
  expect(menu).not.toEqual({});
  const sku = await api.stockUp(3);
  expect((await api.order(sku)).status).toBe(201);

  await replica.kill();
  await copyFile(inProject('.env.example'), join(replica.folder, '.env'));
  await replica.restart();

  expect(await api.onHand(sku)).toBe(2);
  expect((await api.get('/index/catalog.json')).body).toEqual(menu);
});

it('`npm run cluster` serves the demo shop on PORT, and Ctrl-C stops everything', async () => {
  const cwd = emptyFolder();
  await copyFile(inProject('.env.example'), join(cwd, '.env'));
  const port = await freePort();
  const tsx = createRequire(import.meta.url).resolve('tsx');
  const args = ['--import', tsx, inProject('scripts/cluster.ts')];
  // A developer's own Redis, which the cluster must leave alone.
  const own = await forThisTest(startRedis());
  const sentinel = { REDIS_SENTINELS: `127.0.0.1:${own.port}`, REDIS_SENTINEL_NAME: 'own' };
  const env = { PATH: process.env.PATH, PORT: `${port}`, ...sentinel };
  const cluster = startProcess(process.execPath, args, { cwd, env });
  onTestFinished(async () => void (await cluster.stop()));
  await cluster.waitForOutput(/Ready\./);

  const api = apiOf(`http://127.0.0.1:${port}`, await tokenIn(cwd));
  const answers = await times(12, () => api.get('/users/list'));
  expect(answers.map(({ status }) => status)).toEqual(Array(12).fill(200));
  expect(answers[0]!.body).not.toEqual({});
  expect(new Set(answers.map(({ headers }) => headers.get('x-replica'))).size).toBe(3);
  expect(await own.command('INFO', 'stats')).toContain('total_connections_received:1\r');

  cluster.signal('SIGINT');
  expect(await cluster.exited).toBe(0);
  const printed = [...cluster.output().matchAll(/(?:127\.0\.0\.1:|-p )(\d+)/g)];
  const ports = [...new Set(printed.map((match) => Number(match[1])))];
  expect(await Promise.all(ports.map(isFree))).toEqual(Array(5).fill(true));
});

it("compose's replicas agree on one random admin token, unless one is given", async () => {
  const DATA_DIR = emptyFolder();
  const tokenOfReplica = async (ADMIN_TOKEN = '') => {
    const args = [inProject('deploy/with-admin-token.sh'), 'printenv', 'ADMIN_TOKEN'];
    const output = await run('sh', args, {
      env: { PATH: process.env.PATH, DATA_DIR, ADMIN_TOKEN },
    });
    return output.split('\n').find((line) => /^\S+$/.test(line));
  };
  const tokens = await times(3, () => tokenOfReplica());
  expect([...new Set(tokens)]).toEqual([expect.stringMatching(/^[\da-f]{48}$/)]);
  expect(await readdir(DATA_DIR)).toEqual(['admin-token']);
  expect(await tokenOfReplica('chosen')).toBe('chosen');
});
