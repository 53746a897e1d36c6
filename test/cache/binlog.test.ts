import { stat, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import {
  databaseName,
  type MysqlServer,
  queryDatabase,
  runCli,
  startMysql,
  startReplica,
} from '../../scripts/harness/index.js';
import { clientOf } from '../support/shop.js';
import { useRig } from './support.js';

const rig = useRig(startMysql, { SEED_DEMO: 'true', BINLOG: 'true' });
const eventually = <T>(check: () => T | Promise<T>) =>
  vi.waitFor(check, { timeout: 20_000, interval: 25 });
const shows = (url: string, expected: string | number, nodes = rig.nodes) =>
  eventually(() =>
    Promise.all(
      nodes.map(({ http }) =>
        typeof expected === 'number'
          ? http.get(url).expect(expected)
          : http.get(url).expect(new RegExp(expected)),
      ),
    ),
  );

async function rename(name: string, nodes = rig.nodes) {
  await shows('/categories/1', 200, nodes);
  await rig.sql('UPDATE category SET name = ? WHERE id = 1', [name]);
  await shows('/categories/1', name, nodes);
}

async function failedStart(DATABASE_URL: string) {
  const { code, output } = await runCli([], {
    ...rig.cluster.env,
    DATABASE_URL,
    BINLOG: 'true',
    PORT: '0',
  });
  expect(code).toBe(1);
  return output;
}

const clock = async () => (await rig.sql('SELECT v FROM cache_clock'))[0].v;
const lastFlushOfAll = async () => (await rig.sql('SELECT v FROM cache_tag WHERE bucket = 0'))[0].v;

/** The one replica whose metrics say that it follows the log. */
const follower = () =>
  eventually(async () => {
    const metrics = await Promise.all(
      rig.nodes.map(({ http }) => http.get('/metrics').expect(200)),
    );
    const followers = rig.nodes.filter((_, index) =>
      /^catalog_binlog_following 1$/m.test(metrics[index].text),
    );
    expect(followers).toHaveLength(1);
    return followers[0];
  });

test('an update, an insert and a delete reach every replica, and void only what they touch', async () => {
  await rename('By hand');
  await shows('/products/2', 200);
  await shows('/products/5000', 404);
  await shows('/users/1', 200);
  await rig.sql(
    "INSERT INTO product (id, name) VALUES (5000, 'Inserted'); DELETE FROM user WHERE id = 1",
  );
  await shows('/products/5000', 'Inserted');
  await shows('/users/1', 404);
  await rig.nodes[0].http.get('/products/2').expect('Cache-Status', /hit/);
});

test("a change in a child table voids its parent's entry", async () => {
  await shows('/products/3', 200);
  await rig.sql("UPDATE product_variant SET barcode = '4006381333931' WHERE product_id = 3");
  await shows('/products/3', '4006381333931');
});

test("the service's own writes are not invalidated twice", async () => {
  await rig.nodes[0].http.patch('/users/2').send({ displayName: 'Once' }).expect(200);
  const [{ position }, version] = [
    (await rig.sql('SELECT position FROM cache_binlog'))[0],
    await clock(),
  ];
  await rig.sql('CREATE TABLE not_cached (id INT); INSERT INTO not_cached VALUES (1)');
  await eventually(async () =>
    expect((await rig.sql('SELECT position FROM cache_binlog'))[0].position).toBeGreaterThan(
      position,
    ),
  );
  expect(await clock()).toBe(version);
});

test('TRUNCATE, ALTER and a statement logged as text void everything', async () => {
  await shows('/users/2', 200);
  await rig.sql(`TRUNCATE ${databaseName(rig.cluster.databaseUrl)}.user`);
  await shows('/users/2', 404);

  const before = await lastFlushOfAll();
  await rig.sql('ALTER TABLE category ADD COLUMN note INT FIRST');
  await eventually(async () => expect(await lastFlushOfAll()).toBeGreaterThan(before));
  await rename('After the ALTER');

  await rig.sql("SET binlog_format = STATEMENT; UPDATE category SET name = 'As text' WHERE id = 1");
  await shows('/categories/1', 'As text');
});

test('when the follower dies, another resumes where it stopped', async () => {
  const dead = await follower();
  const before = await lastFlushOfAll();
  await dead.process.kill();
  await rig.sql('FLUSH BINARY LOGS');
  await rename(
    'While nobody followed',
    rig.nodes.filter((node) => node !== dead),
  );
  expect(await lastFlushOfAll()).toBe(before);
  await dead.process.restart();
});

const unlogged = (sql: string, parameters?: unknown[]) =>
  rig.sql(`SET sql_log_bin = 0; ${sql}`, parameters);
const movePosition = (change: string) => unlogged(`UPDATE cache_binlog SET ${change} WHERE id = 1`);
const endOfLog = async () => (await rig.sql('SHOW BINARY LOGS')).at(-1);

/** Logs two updates, closes the file, and cuts it to the size that `sizeOf` picks. */
async function cutFile(sizeOf: (between: number, whole: number) => number) {
  await rig.sql("UPDATE product SET name = CONCAT(name, '.') WHERE id = 2");
  const { Log_name: file, File_size: between } = await endOfLog();
  await rig.sql("UPDATE product SET name = CONCAT(name, '.') WHERE id = 3; FLUSH BINARY LOGS");
  const path = join(rig.mysql.folder, 'data', file);
  await truncate(path, sizeOf(Number(between), (await stat(path)).size));
}

test.each(
  Object.entries({
    'was purged': () => movePosition("file = 'purged.000001'"),
    'is past the end of its file': () => movePosition('position = position + 1000000'),
    'is not at an event': () => movePosition('position = position + 7'),
    'is in a file that was cut in an event': () => cutFile((_, whole) => whole - 120),
    'is in a file that was cut between events': () => cutFile((between) => between),
    'is at an event of another log': async () => {
      await rig.sql('FLUSH BINARY LOGS');
      const { Log_name: file, File_size: position } = await endOfLog();
      await movePosition(`file = '${file}', position = ${position}`);
    },
    'is of another server': () => rig.sql('SET GLOBAL server_id = 2'),
  }),
)('a position that %s voids everything, and following goes on', async (name, damage) => {
  await rename('Before');
  for (const { toDatabase } of rig.nodes) toDatabase.cut();
  await unlogged('UPDATE category SET name = ? WHERE id = 1', [name]);
  await damage();
  await rig.heal();
  await shows('/categories/1', name);
  await rename('After');
});

test('following survives a silent network, a server restart and the loss of Redis', async () => {
  const cutOff = await follower();
  cutOff.toDatabase.blackhole();
  await rename(
    'Partitioned',
    rig.nodes.filter((node) => node !== cutOff),
  );
  await rig.mysql.restart();
  await rig.heal();
  await rename('Restarted');
  for (const { toRedis } of rig.nodes) toRedis.cut();
  await rename('Without Redis');
});

test('partial JSON updates, turned on later, are reported and do not void the cache again and again', async ({
  skip,
}) => {
  skip(rig.mysql.flavor !== 'mysql', 'Only MySQL has binlog_row_value_options');
  const refusal = /needs binlog_row_value_options='', not PARTIAL_JSON: run SET PERSIST/;
  await rename('Whole');
  const before = await lastFlushOfAll();
  await rig.sql("SET GLOBAL binlog_row_value_options = 'PARTIAL_JSON'");
  for (const { toDatabase } of rig.nodes) toDatabase.cut();
  for (const { toDatabase } of rig.nodes) toDatabase.heal();
  await shows('/health/ready', '"degraded".*keeps the binary log from being followed');
  await eventually(() => expect(rig.nodes[0].process.output()).toMatch(refusal));
  expect(await failedStart(rig.cluster.databaseUrl)).toMatch(refusal);
  expect(await lastFlushOfAll()).toBe(before);

  await rig.sql("SET GLOBAL binlog_row_value_options = ''");
  for (const { toDatabase } of rig.nodes) toDatabase.cut();
  await rig.heal();
  await rename('Whole again');
});

describe('a server with lower-case names, a filter and minimal row images', () => {
  let mysql: MysqlServer;
  beforeAll(async () => {
    mysql = await startMysql({
      args: ['--lower-case-table-names=1', '--binlog-do-db=shop', '--binlog-row-image=MINIMAL'],
    });
  });
  afterAll(() => mysql.stop());

  test('is followed in a database named Shop, row by row, also over a restart', async () => {
    await mysql.query('CREATE DATABASE Shop');
    const DATABASE_URL = mysql.url('Shop');
    const sql = (text: string) => queryDatabase(DATABASE_URL, text);
    const replica = await startReplica({
      ...rig.cluster.env,
      DATABASE_URL,
      REDIS_URL: '',
      BINLOG: 'true',
      SEED_DEMO: 'true',
    });
    const http = clientOf(replica.url, rig.cluster.adminToken);
    const changes = async (url: string, change: string, expected: RegExp) => {
      await eventually(() => http.get(url).expect(200));
      await sql(change);
      await eventually(() => http.get(url).expect(expected));
    };
    try {
      await changes('/products/1', "UPDATE product SET name = 'First' WHERE id = 1", /First/);
      await http.get('/products/2').expect(200);
      await mysql.terminate();
      await mysql.restart();
      await changes('/products/1', "UPDATE product SET name = 'Second' WHERE id = 1", /Second/);
      await http.get('/products/2').expect('Cache-Status', /hit/);

      const barcode = "UPDATE product_variant SET barcode = '4006381333931' WHERE product_id = 3";
      await changes('/products/3', barcode, /4006381333931/);
      await changes('/users/1', 'TRUNCATE SHOP.User', /not_found/);
    } finally {
      await replica.stop();
    }
  });

  test('stops the start in a database that the filter leaves out', async () => {
    expect(await failedStart(await mysql.createDatabase())).toMatch(
      /in the binary log: start the server with --binlog-do-db=shop_\w+ too/,
    );
  });
});

test('a start without the privileges or the row format fails, with the fix', async () => {
  const url = Object.assign(new URL(rig.cluster.databaseUrl), {
    username: 'weak',
    password: 'weak',
  });
  await rig.sql(`CREATE USER weak IDENTIFIED BY 'weak'; GRANT ALL ON ${databaseName(url.href)}.* TO weak;
                 GRANT REPLICATION CLIENT ON *.* TO weak`);
  expect(await failedStart(url.href)).toMatch(
    /GRANT REPLICATION SLAVE, REPLICATION CLIENT ON \*\.\* TO 'weak'/,
  );
  await rig.sql('SET GLOBAL binlog_format = MIXED');
  expect(await failedStart(rig.cluster.databaseUrl)).toMatch(
    /binlog_format=ROW, not MIXED: start the server/,
  );
});
