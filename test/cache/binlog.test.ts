import { expect, test, vi } from 'vitest';
import { databaseName, runCli, startMysql } from '../../scripts/harness/index.js';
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

test('a position that the server no longer has voids everything', async () => {
  await shows('/categories/1', 200);
  for (const { toDatabase } of rig.nodes) toDatabase.cut();
  await rig.sql("SET sql_log_bin = 0; UPDATE category SET name = 'Never logged' WHERE id = 1");
  await rig.sql("UPDATE cache_binlog SET file = 'purged.000001'");
  await rig.heal();
  await shows('/categories/1', 'Never logged');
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

test('a start without the privileges or the row format fails, with the fix', async () => {
  const start = async (DATABASE_URL: string) => {
    const { code, output } = await runCli([], {
      ...rig.cluster.env,
      DATABASE_URL,
      BINLOG: 'true',
      PORT: '0',
    });
    expect(code).toBe(1);
    return output;
  };
  const url = Object.assign(new URL(rig.cluster.databaseUrl), {
    username: 'weak',
    password: 'weak',
  });
  await rig.sql(`CREATE USER weak IDENTIFIED BY 'weak'; GRANT ALL ON ${databaseName(url.href)}.* TO weak;
                 GRANT REPLICATION CLIENT ON *.* TO weak`);
  expect(await start(url.href)).toMatch(
    /GRANT REPLICATION SLAVE, REPLICATION CLIENT ON \*\.\* TO 'weak'/,
  );
  await rig.sql('SET GLOBAL binlog_format = MIXED');
  expect(await start(rig.cluster.databaseUrl)).toMatch(
    /binlog_format=ROW, not MIXED: start the server/,
  );
});
