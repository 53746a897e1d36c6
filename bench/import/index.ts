import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startMysql, startRedis, startReplica, type Env } from '../../scripts/harness/index.js';
import { residentMb, withPeakMemory } from '../support/index.js';
import type { Context, Row, Suite } from '../support/suite.js';
import { timePlainInserts } from './plain-inserts.js';
import { shopFile } from './shop-file.js';

const VARIANTS = 100_000;
const ADMIN_TOKEN = randomBytes(16).toString('hex');
const HEADERS = { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'text/csv' };

type Shop = Awaited<ReturnType<typeof startShop>>;

async function startShop(context: Context, database: Env) {
  const KEY_PREFIX = `${randomBytes(4).toString('hex')}:`;
  const replica = await context.own(startReplica({ ADMIN_TOKEN, KEY_PREFIX, ...database }));
  return { replica, env: { DATA_DIR: join(replica.folder, 'data'), ...database } };
}

/** Imports a file, while a shopper asks for the menu again and again. */
async function timeImport({ replica }: Shop, variants: number, outcome = 'created') {
  const file = shopFile(variants);
  let running = true;
  let slowestMs = 0;
  const shopper = async () => {
    for (; running; await sleep(50)) {
      const asked = performance.now();
      const response = await fetch(`${replica.url}/index/catalog.json`);
      await response.arrayBuffer();
      assert.equal(response.status, 200);
      slowestMs = Math.max(slowestMs, performance.now() - asked);
    }
  };
  const importer = async () => {
    const start = performance.now();
    const upload = { method: 'POST', headers: HEADERS, body: file };
    const response = await fetch(`${replica.url}/imports/products`, upload).finally(
      () => (running = false),
    );
    const report = (await response.json()) as Record<string, unknown>;
    assert.equal(report[outcome], variants / 4, JSON.stringify(report));
    return (performance.now() - start) / 1000;
  };
  const { result, peakMb } = await withPeakMemory(replica.pid, () =>
    Promise.all([importer(), shopper()]),
  );
  return { seconds: result[0], peakMb, slowestMs };
}

async function measure(
  context: Context,
  name: string,
  database: () => Promise<Env>,
): Promise<Row[]> {
  const [small, large] = [
    await startShop(context, await database()),
    await startShop(context, await database()),
  ];
  const empty = await startShop(context, await database());
  const tenth = await timeImport(small, VARIANTS / 10);
  const whole = await timeImport(large, VARIANTS);
  const again = await timeImport(large, VARIANTS, 'unchanged');
  const plain = await timePlainInserts(large.env, empty.env);
  await Promise.all([small, large, empty].map(({ replica }) => replica.stop()));
  const time = { name: `${name}: 100,000 variants`, value: whole.seconds, unit: 's' };
  return [
    { ...time, baseline: { name: 'plain INSERTs', value: plain }, target: { atMost: 20 } },
    {
      ...time,
      name: `${name}: ten times the rows`,
      baseline: { name: '10,000 variants', value: tenth.seconds },
      target: { atMost: 12 },
    },
    { name: `${name}: the same file again`, value: again.seconds, unit: 's' },
    {
      name: `${name}: peak resident memory`,
      value: Math.max(whole.peakMb, again.peakMb),
      unit: 'MB',
      target: { atMost: 1024 },
    },
    { name: `${name}: slowest menu request meanwhile`, value: whole.slowestMs, unit: 'ms' },
  ];
}

/** With no Content-Length, so that the replica finds out only by reading. */
async function measureRefusal(context: Context): Promise<Row> {
  const { replica } = await startShop(context, {});
  const megabytes = 500;
  const before = await residentMb(replica.pid);
  const { result, peakMb } = await withPeakMemory(replica.pid, async () => {
    const upload = request(`${replica.url}/imports/products`, { method: 'POST', headers: HEADERS });
    const answered = once(upload, 'response') as Promise<[IncomingMessage]>;
    const megabyte = Buffer.alloc(2 ** 20, 'a');
    for (let sent = 0; sent < megabytes; sent++) {
      await new Promise((written) => upload.write(megabyte, written));
    }
    const [response] = await answered;
    upload.destroy();
    return response.statusCode;
  });
  assert.equal(result, 413);
  const name = `Memory taken by refusing a stream of ${megabytes} MB`;
  return { name, value: peakMb - before, unit: 'MB', target: { atMost: 150 } };
}

export const suite: Suite = {
  title: 'Imports',
  async run(context) {
    const rows: Row[] = [];
    if (context.wants('mysql')) {
      const [mysql, redis] = [await context.own(startMysql()), await context.own(startRedis())];
      const database = async () => ({
        DATABASE_URL: await mysql.createDatabase(),
        REDIS_URL: redis.url,
      });
      rows.push(
        ...(await measure(context, mysql.flavor === 'mysql' ? 'MySQL' : 'MariaDB', database)),
      );
    }
    if (context.wants('sqlite')) rows.push(...(await measure(context, 'SQLite', async () => ({}))));
    if (context.wants('limit')) rows.push(await measureRefusal(context));
    const method =
      "A generated file in Shopify's format, with four variants a product, is posted to a fresh " +
      'replica on an empty database, and timed until the answer. The baseline inserts the rows that ' +
      'this import wrote, in all seven tables, into another empty database: ready-made statements ' +
      'of 1,000 rows, in one transaction. Memory is that of the replica, sampled ten times a second.';
    return { method, rows };
  },
};
