import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  databaseName,
  queryDatabase,
  startMysql,
  startProxy,
  tempFolder,
  type MysqlServer,
} from '../../scripts/harness/index.js';
import { DatabaseHealth } from '../../src/platform/database/database-health.js';
import { problemsWith } from '../../src/platform/database/mysql-requirements.js';
import { apiOf, forThisTest, times } from '../deploy/support.js';
import { sharedMysql } from '../support/servers.js';
import { startShop } from '../support/shop.js';
import { eventually } from '../support/steps.js';
import { writeCertificate } from '../support/tls.js';
import { logged } from './support.js';

describe("someone else's server", () => {
  const folder = tempFolder('tls');
  const [certificate, key] = ['server.pem', 'server.key'].map((name) => join(folder.path, name));
  const args = [`--ssl-cert=${certificate}`, `--ssl-key=${key}`];
  let mysql: MysqlServer;
  const url = (database: string) => `mysql://shop:secret@127.0.0.1:${mysql.port}/${database}`;
  const start = (database = 'shop') => startShop('mysql', { DATABASE_URL: url(database) });
  const sql = (text: string, database = 'shop') => queryDatabase<any[]>(mysql.url(database), text);

  beforeAll(async () => {
    await writeCertificate(key, certificate, 'IP:127.0.0.1');
    mysql = await startMysql({ args });
    await mysql.query(
      `CREATE USER shop IDENTIFIED BY 'secret';
       CREATE DATABASE shop; GRANT ALL ON shop.* TO shop;
       CREATE DATABASE odd; GRANT ALL ON odd.* TO shop`,
    );
    await (await start()).stop();
  });
  afterAll(() => Promise.all([mysql.stop(), folder.remove()]));

  /** Returns the function that undoes it, which also runs when the test ends. */
  async function setGlobal(name: string, value: string) {
    const [{ was }] = await mysql.query(`SELECT CONCAT(@@global.${name}) AS was`);
    const before = /^\d+$/.test(was) ? was : `'${was}'`;
    const undo = async () => void (await mysql.query(`SET GLOBAL ${name} = ${before}`));
    await mysql.query(`SET GLOBAL ${name} = ${value}`);
    onTestFinished(undo);
    return undo;
  }

  async function running(database?: string) {
    const shop = await forThisTest(start(database));
    const api = apiOf(shop.url, shop.env.ADMIN_TOKEN!);
    return { ...api, readiness: async () => (await api.get('/health/ready')).body };
  }

  async function dropConnections() {
    const threads = await sql(
      "SELECT id AS id FROM information_schema.processlist WHERE user = 'shop'",
    );
    for (const { id } of threads) await sql(`KILL ${id}`);
  }

  const degradedWith = (fix: RegExp) => ({
    degraded: ['database'],
    problems: [
      { dependency: 'database', cause: expect.any(String), fix: expect.stringMatching(fix) },
    ],
  });

  test('DATABASE_TLS=verify accepts a certificate for the IP address in the URL', async () => {
    const tls = { DATABASE_TLS: 'verify', DATABASE_CA_FILE: certificate };
    const shop = await forThisTest(startShop('mysql', { DATABASE_URL: url('shop'), ...tls }));
    await shop.admin.get('/admin/products').expect(200);
  });

  test('binlog_format=STATEMENT stops the start', async () => {
    await setGlobal('binlog_format', "'STATEMENT'");
    await expect(start()).rejects.toThrow(/binlog_format=STATEMENT.*Set binlog_format=ROW/);
  });

  test('each way to make a running server read-only stops the start', async () => {
    const names =
      mysql.flavor === 'mysql'
        ? ['transaction_read_only', 'read_only', 'super_read_only']
        : ['tx_read_only', 'read_only'];
    for (const name of names) {
      const undo = await setGlobal(name, 'ON');
      await expect(start()).rejects.toThrow(/read-only.*Point DATABASE_URL at the primary/);
      await undo();
    }
    await mysql.query('SET GLOBAL read_only = OFF');
  });

  test('a table of ours without transactions stops the start', async () => {
    await sql(
      'CREATE TABLE visitors (id INT) ENGINE=MyISAM; ALTER TABLE cache_clock ENGINE=MyISAM',
    );
    onTestFinished(async () => void (await sql('ALTER TABLE cache_clock ENGINE=InnoDB')));
    await expect(start()).rejects.toThrow(/Run ALTER TABLE cache_clock ENGINE=InnoDB\.$/);
  });

  test('a missing privilege stops the start, or shows once a request needs it', async () => {
    const shop = await running();
    const { id } = await shop.create('/categories', { name: 'Doomed' });
    await sql('REVOKE DELETE ON shop.* FROM shop');
    onTestFinished(async () => void (await sql('GRANT ALL ON shop.* TO shop')));
    await expect(start()).rejects.toThrow(/DELETE command denied.*Grant it ALL/);

    await dropConnections();
    await eventually(async () => {
      expect((await shop.send('DELETE', `/categories/${id}`, {})).status).toBe(503);
      return shop.readiness();
    }).toMatchObject(degradedWith(/Grant/));
    expect(JSON.stringify(await shop.readiness())).not.toMatch(/shop|secret|127\.0/);
  });

  test('settings that change under a running replica show, and clear, with no restart', async () => {
    const warnings = logged('warn');
    const shop = await running();
    const sku = await shop.stockUp(100);

    const restorePackets = await setGlobal('max_allowed_packet', '1048576');
    await eventually(shop.readiness).toMatchObject(degradedWith(/max_allowed_packet/));
    expect((await shop.order(sku)).status).toBe(201);
    await restorePackets();
    await eventually(shop.readiness).toEqual({ status: 'ok', degraded: [] });

    const restoreFormat = await setGlobal('binlog_format', "'STATEMENT'");
    await dropConnections();
    await eventually(shop.readiness).toMatchObject(degradedWith(/binlog_format=ROW/));
    for (const { body } of await times(3, () => shop.order(sku))) {
      expect(body.code).toBe('database_unavailable');
    }
    await restoreFormat();
    await eventually(async () => (await shop.order(sku)).status).toBe(201);
    expect(warnings('a setting that we cannot work with')).toHaveLength(2);
  });

  test('defaults that a session can override change nothing', async () => {
    await setGlobal('default_storage_engine', "'MyISAM'");
    await setGlobal('completion_type', "'RELEASE'");
    await setGlobal('foreign_key_checks', '0');
    await setGlobal('sql_safe_updates', '1');
    await setGlobal('sql_select_limit', '2');
    await setGlobal('autocommit', '0');

    // As `migrate` does: start, and stop with no request that could commit what is pending.
    await (await start('odd')).stop();
    const counts = (database: string) =>
      sql(
        `SELECT (SELECT COUNT(*) FROM migrations) AS records,
                (SELECT COUNT(*) FROM catalog_guard) AS guards`,
        database,
      );
    expect(await counts('odd')).toEqual(await counts('shop'));

    const shop = await running('odd');
    for (const sku of await times(3, () => shop.stockUp(1))) {
      expect((await shop.order(sku)).status).toBe(201);
    }
    expect((await shop.get('/products')).body.items).toHaveLength(3);
    expect((await shop.send('DELETE', '/products/1', {})).status).toBe(204);
    expect(await sql('SELECT * FROM product_variant WHERE product_id = 1', 'odd')).toEqual([]);
  });

  test('a migration whose record and guard row were rolled back is completed', async () => {
    await sql("DELETE FROM migrations WHERE name LIKE 'Catalog%04'; DELETE FROM catalog_guard");
    const categories = await sql('SELECT * FROM category');
    await (await start()).stop();
    expect(await sql("SELECT name FROM migrations WHERE name LIKE 'Catalog%04'")).toHaveLength(1);
    expect(await sql('SELECT id FROM catalog_guard')).toEqual([{ id: 1 }]);
    expect(await sql('SELECT * FROM category')).toEqual(categories);
  });

  test('when the address moves away from a frozen server, the pools follow the probe', async () => {
    const errors = logged('error');
    const next = await sharedMysql();
    const nextUrl = await next.createDatabase();
    await (await startShop('mysql', { DATABASE_URL: nextUrl })).stop();
    // The same login must work on both servers.
    const { username, password } = new URL(nextUrl);
    await mysql.query(
      `CREATE DATABASE ${databaseName(nextUrl)}; CREATE USER mover IDENTIFIED BY ?; GRANT ALL ON *.* TO mover`,
      [password],
    );
    await next.query('CREATE USER mover IDENTIFIED BY ?; GRANT ALL ON *.* TO mover', [password]);
    onTestFinished(async () => void (await next.query('DROP USER mover')));
    const address = await forThisTest(startProxy(mysql.port));
    const DATABASE_URL = address.route(nextUrl).replace(username, 'mover');
    const shop = await forThisTest(startShop('mysql', { DATABASE_URL }));
    await shop.admin.get('/admin/products').expect(200);

    mysql.freeze();
    onTestFinished(() => mysql.thaw());
    address.redirect(next.port);
    await shop.admin.get('/admin/products').expect(503, /database_unavailable/);
    expect(errors('leads to another server')).toHaveLength(1);
    await eventually(() => shop.app.get(DatabaseHealth).available).toBe(true);
    await shop.admin.get('/admin/products').expect(200);
  });

  test('innodb_read_only=1 is an outage for a running replica, and stops a start', async () => {
    logged('error');
    const shop = await running();
    await shop.get('/categories');
    await mysql.terminate();
    args.push('--innodb-read-only=1', '--init-file=/dev/null');
    await mysql.restart();

    await eventually(shop.readiness).toMatchObject(degradedWith(/innodb_read_only/));
    expect((await shop.get('/categories')).headers.get('cache-status')).toContain('stale');
    expect((await shop.send('POST', '/categories', { name: 'No' })).status).toBe(503);
    await expect(start()).rejects.toThrow(/read-only.*innodb_read_only/);
  });
});

const GROUP = {
  group_replication_group_name: 'a-group',
  group_replication_consistency: 'BEFORE_ON_PRIMARY_FAILOVER',
  group_replication_member_expel_timeout: '5',
  group_replication_unreachable_majority_timeout: '2',
};

test.each([
  [{ version: '5.7.44-log' }, /too old/],
  [{ version: '8.0.16' }, /too old/],
  [{ version: '10.5.27-MariaDB' }, /too old/],
  [{ version: '8.0.36' }, /^$/],
  [{ version: '10.11.6-MariaDB-0+deb12u1-log' }, /^$/],
  [{ innodb_force_recovery: '1' }, /forced recovery/],
  [{ log_bin: 'OFF', binlog_format: 'STATEMENT' }, /^$/],
  [GROUP, /^$/],
  [{ ...GROUP, group_replication_consistency: 'EVENTUAL' }, /After a failover/],
  [{ ...GROUP, group_replication_unreachable_majority_timeout: '0' }, /cut off/],
  [{ ...GROUP, group_replication_unreachable_majority_timeout: '5' }, /cut off/],
])('the problems with %o match %s', (variables, causes) => {
  const problems = problemsWith({ version: '8.4.3', ...variables });
  expect(problems.map(({ cause }) => cause).join()).toMatch(causes);
});
