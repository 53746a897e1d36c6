import { createConnection } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { databaseName, startProxy, type TcpProxy } from '../../scripts/harness/index.js';
import { DatabaseHealth } from '../../src/platform/database/database-health.js';
import { Database } from '../../src/platform/database/database.js';
import { Dialect } from '../../src/platform/database/dialect.js';
import { apiOf, tally, times, type Api } from '../deploy/support.js';
import { freshDatabase, sharedMysql } from '../support/servers.js';
import { startShop, type Shop } from '../support/shop.js';
import { eventually } from '../support/steps.js';
import { logged } from './support.js';

describe('a replica on MySQL', () => {
  let url: string;
  let link: TcpProxy;
  let shop: Shop;
  let api: Api;
  let sku: string;
  const database = () => shop.app.get(Database);

  beforeAll(async () => {
    url = await freshDatabase();
    link = await startProxy((await sharedMysql()).port);
    shop = await startShop('mysql', { DATABASE_URL: link.route(url), DATABASE_POOL_SIZE: '3' });
    api = apiOf(shop.url, shop.env.ADMIN_TOKEN!);
    sku = await api.stockUp(100);
  });
  afterAll(async () => {
    await shop.stop();
    await link.stop();
  });

  /** Another program's connection, in a transaction. */
  async function outsider(sql: string) {
    const connection = await createConnection({ uri: url, allowPublicKeyRetrieval: true });
    onTestFinished(() => connection.end());
    await connection.query('BEGIN');
    await connection.query(sql);
    return connection;
  }

  /** The server's threads on this database whose statement is like `pattern`. */
  async function threads(pattern = '%'): Promise<number[]> {
    const rows = await (
      await sharedMysql()
    ).query(
      "SELECT id AS id FROM information_schema.processlist WHERE db = ? AND COALESCE(info, '') LIKE ?",
      [databaseName(url), pattern],
    );
    return rows.map(({ id }) => id);
  }

  // The second is larger than the sockets' buffers, so the server blocks as it sends.
  test.each([
    ['statement', 'request', `SELECT LENGTH('${' '.repeat(500_000)} stall stall')`],
    ['result', 'reply', Array(50).fill("SELECT REPEAT('stall', 200000) AS n").join(' UNION ALL ')],
  ] as const)(
    'the server frees the rows of a checkout that stops in mid-%s',
    async (_, direction, sql) => {
      const lock = `SELECT sku FROM stock_item WHERE sku = '${sku}' FOR UPDATE`;
      // Below `Database`, whose deadline would end it: a frozen replica has no such help.
      const checkout = await shop.app.get(Dialect).acquire('write', 'checkout');
      await checkout.begin();
      await checkout.runner.query(lock);
      const stall = link.intercept({ match: 'stall', direction, action: 'hold' });
      const failed = expect(checkout.runner.query(sql)).rejects.toThrow();
      await stall.hit;

      // Less than the server's own limits, the shortest of which is 30 s.
      const other = await outsider('SET SESSION innodb_lock_wait_timeout = 20');
      await other.query(lock).finally(stall.release);
      await failed;
      checkout.release();
    },
  );

  /** Sends ten catalog writes, and resolves once all of them wait for the held guard row. */
  async function queueTenWrites() {
    const guard = await outsider('UPDATE catalog_guard SET revision = revision + 1');
    const arrived = vi.spyOn(database(), 'serializeWrites');
    onTestFinished(() => arrived.mockRestore());
    const answers = times(10, (n) =>
      n % 2
        ? api.send('PATCH', '/products/1', { vendor: `Vendor ${n}` })
        : api.send('POST', '/categories', { name: `Category ${n}` }),
    );
    await eventually(() => arrived.mock.calls.length).toBe(10);
    await eventually(() => threads('UPDATE catalog_guard%')).not.toEqual([]);
    return { guard, answers };
  }

  test('ten catalog writes behind the guard row hold one connection', async () => {
    const { guard, answers } = await queueTenWrites();
    expect((await api.order(sku)).status).toBe(201);
    expect((await api.get('/admin/products')).status).toBe(200);
    expect(await threads('UPDATE catalog_guard%')).toHaveLength(1);
    await guard.query('COMMIT');
    expect(tally((await answers).map(({ status }) => status))).toEqual({ 200: 5, 201: 5 });
  });

  test('one late reply to a poll starts no outage, and ends no transaction', async () => {
    const errors = logged('error');
    const write = link.intercept({ match: 'INSERT INTO product ', action: 'hold' });
    const importing = shop.admin
      .post('/imports/products')
      .type('text/csv')
      .send('name,sku,price\nKite,KITE,9\n')
      .then(({ status }) => status);
    await write.hit;
    const before = await threads();

    // The reply is held for as long as the replica takes to do without it.
    const late = link.intercept({ match: 'AS late_poll', onReply: true, action: 'hold' });
    const poll = shop.app.get(DatabaseHealth).probe('SELECT MAX(v) AS late_poll FROM cache_tag');
    await late.hit;
    expect(await poll).toMatchObject([{ late_poll: expect.any(Number) }]);
    const menu = await api.get('/index/catalog.json');
    expect(menu.headers.get('cache-status')).not.toContain('stale');
    late.release();
    write.release();

    expect(await importing).toBe(200);
    expect(errors('')).toEqual([]);
    const after = await threads();
    expect(before.filter((id) => !after.includes(id)).length).toBeLessThanOrEqual(1);
  });

  test('a query that is given up is ended on the server', async () => {
    // Unlike a wait for a lock, this has no limit on the server, and never looks at its socket.
    const endless = "SELECT BENCHMARK(200000000, MD5('busy'))";
    const slow = database().read((db) => db.query(endless), { timeoutMs: 500 });
    await expect(slow).rejects.toMatchObject({ code: 'database_busy' });
    await eventually(() => threads('SELECT BENCHMARK%')).toEqual([]);
  });

  test('lists behind a waiting ALTER TABLE are refused, shown and logged, and do not pile up', async () => {
    const warnings = logged('warn');
    const report = await outsider('SELECT COUNT(*) FROM product_content');
    const migration = await outsider('SELECT 1');
    const altering = migration.query('ALTER TABLE product_content ADD COLUMN note INT');
    await eventually(() => threads('ALTER TABLE%')).toHaveLength(1);

    const lists = await times(9, () => api.get('/admin/products'));
    expect(tally(lists.map(({ body }) => body.code))).toEqual({ database_busy: 9 });
    await eventually(() => threads('%product_content%')).toHaveLength(1);
    // The pool, checkout's four, the probe's two, and the two outsiders.
    expect((await threads()).length).toBeLessThanOrEqual(3 + 4 + 2 + 2);
    expect((await api.order(sku)).status).toBe(201);

    const ready = await api.get('/health/ready');
    expect([ready.status, ready.body.status]).toEqual([200, 'degraded']);
    expect(ready.body.shedding).toContain('database_locked');
    const [{ shed }] = (await api.get('/admin/status')).body.replicas;
    expect(shed.database_locked).toBeGreaterThan(0);
    const metrics = await shop.admin.get('/metrics');
    expect(metrics.text).toContain(
      `catalog_shed_total{reason="database_locked"} ${shed.database_locked}`,
    );
    expect(warnings('database_locked')).toEqual([expect.stringContaining('product_content')]);

    await report.query('COMMIT');
    await altering;
    expect((await api.get('/admin/products')).status).toBe(200);
  });

  test('the loser of a deadlock is run again, and counted', async () => {
    const other = await outsider(`UPDATE cache_clock SET v = v + 1`);
    // The server rolls back the smaller transaction.
    await other.query('UPDATE category SET sort = sort + 1');
    await other.query('UPDATE product SET updated_at = updated_at + 1');
    const ours = database().transaction(async (tx) => {
      await tx.query('UPDATE catalog_guard SET revision = revision + 1');
      await tx.query('UPDATE cache_clock SET v = v + 1');
    });
    await eventually(() => threads('UPDATE cache_clock%')).toHaveLength(1);
    await other.query('UPDATE catalog_guard SET revision = revision + 1');
    await other.query('COMMIT');
    await ours;
    const metrics = await shop.admin.get('/metrics');
    expect(metrics.text).toContain('catalog_database_reruns_total{reason="deadlock"} 1');
  });
});
