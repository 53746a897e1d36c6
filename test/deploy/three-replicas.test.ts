import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  type Cluster,
  inProject,
  type MysqlClient,
  queryDatabase,
  type RedisClient,
  runCli,
  startCluster,
  startNginx,
  startProxy,
} from '../../scripts/harness/index.js';
import { freshDatabase, sharedServers } from '../support/servers.js';
import { type Api, apiOf, forThisTest, tally, times } from './support.js';

let cluster: Cluster<MysqlClient, RedisClient>;
let api: Api;
let atStart: string[];

beforeAll(async () => {
  const servers = await sharedServers();
  const env = { DATABASE_URL: await freshDatabase(), SEED_DEMO: 'true' };
  atStart = await servers.mysql.statementsDuring(env.DATABASE_URL, async () => {
    cluster = await startCluster({ ...servers, env });
  });
  api = apiOf(cluster.url, cluster.adminToken);
});
afterAll(() => cluster?.stop());

describe('three replicas behind nginx', () => {
  it('start together on an empty database, with one migration and one demo shop', async () => {
    const created = atStart.flatMap((sql) => /^CREATE TABLE `?(\w+)/.exec(sql)?.[1] ?? []);
    expect(created).toContain('category');
    expect(created).toEqual([...new Set(created)]);

    const products = await queryDatabase(cluster.databaseUrl, 'SELECT name FROM product');
    const names = products.map(({ name }) => name);
    expect(names.length).toBeGreaterThan(0);
    expect(names).toEqual([...new Set(names)]);
    const seeders = cluster.replicas.filter((each) => /Created the demo shop/.test(each.output()));
    expect(seeders).toHaveLength(1);
  });

  it.each([
    ['/index/catalog.json', 'category'],
    ['/users/list', 'user'],
  ])('answer 500 cold requests for %s with one SELECT', async (path, table) => {
    await api.invalidateAll();
    let answers: Awaited<ReturnType<Api['get']>>[] = [];
    const statements = await cluster.mysql.statementsDuring(cluster.databaseUrl, async () => {
      answers = await times(500, () => api.get(path));
    });

    expect(tally(answers.map(({ status }) => status))).toEqual({ 200: 500 });
    expect(new Set(answers.map(({ headers }) => headers.get('x-replica'))).size).toBe(3);
    expect(new Set(answers.map(({ body }) => JSON.stringify(body))).size).toBe(1);
    expect(answers[0]!.body).not.toEqual({});
    const select = new RegExp(`^SELECT .*FROM \`?${table}\\b`, 'is');
    expect(statements.filter((sql) => select.test(sql))).toHaveLength(1);
  });

  it('sell 100 units to 100 of 500 buyers who each send their order twice', async () => {
    const sku = await api.stockUp(100);
    const pairs = await times(500, (buyer) => times(2, () => api.order(sku, `buyer-${buyer}`)));

    const outcomes = pairs.map((pair) => pair.map(({ status }) => status));
    expect(tally(outcomes)).toEqual({ '201,201': 100, '409,409': 400 });
    for (const [first, second] of pairs.filter(([first]) => first!.status === 201)) {
      expect(second!.body).toEqual(first!.body);
    }
    expect(await api.onHand(sku)).toBe(0);
  });

  it('name the cause of a malformed body or CSV, and change nothing', async () => {
    const categories = () => queryDatabase(cluster.databaseUrl, 'SELECT * FROM category');
    const before = await categories();

    const broken = await api.send('POST', '/categories', '{"name":');
    expect([broken.status, broken.body.detail]).toEqual([400, expect.stringContaining('JSON')]);
    const mistyped = await api.send('POST', '/categories', { name: 'Tents', sort: 'first' });
    expect([mistyped.status, mistyped.body.detail]).toEqual([400, expect.stringContaining('sort')]);
    const csv = 'id,name,parent_id,sort,visible\n9001,Tents,,0,1\n9002,Pegs,nine,0,1\n';
    const file = await api.send('POST', '/imports/categories', csv, { 'content-type': 'text/csv' });
    expect(file.status).toBe(422);
    expect(file.body.errors).toEqual([{ line: 3, message: expect.stringContaining('"nine"') }]);

    expect(await categories()).toEqual(before);
  });

  it('carry one request id from nginx to the answer and the log', async () => {
    const { headers } = await api.invalidateAll();
    const id = headers.get('x-request-id')!;
    expect(id).toMatch(/^[\da-f]{32}$/); // nginx's form; a replica's own ids are UUIDs.
    await expect.poll(() => cluster.replicas.map((each) => each.output()).join()).toContain(id);
  });

  it('keep an idle connection longer than nginx does', async () => {
    const rules = await readFile(inProject('deploy/nginx/rules.conf'), 'utf8');
    const { headers } = await apiOf(cluster.replicas[0]!.url, '').get('/health/live');
    const replicaSeconds = Number(/timeout=(\d+)/.exec(headers.get('keep-alive')!)![1]);
    expect(replicaSeconds).toBeGreaterThan(Number(/keepalive_timeout (\d+)s/.exec(rules)![1]) + 5);
  });

  it('restart in turn under read and order load, and fail no request', async () => {
    const units = 1_000_000;
    const sku = await api.stockUp(units);
    const statuses = { reads: [] as number[], orders: [] as number[] };
    const served = new Set<string | null>();
    let [restarting, isLoading] = [true, false];
    const load = times(4, async (client) => {
      while (restarting) {
        const answer = await (client % 2 ? api.order(sku) : api.get('/index/catalog.json'));
        statuses[client % 2 ? 'orders' : 'reads'].push(answer.status);
        served.add(answer.headers.get('x-replica'));
        if (isLoading) await sleep(50);
      }
    });

    try {
      for (const [index, replica] of cluster.replicas.entries()) {
        expect(await replica.terminate()).toBe(0);
        // The load is lighter while the new process needs the processor.
        isLoading = true;
        await replica.restart({ REPLICA_ID: `restarted-${index}` });
        isLoading = false;
        await expect.poll(() => served, { timeout: 20_000 }).toContain(`restarted-${index}`);
      }
    } finally {
      restarting = false;
      await load;
    }

    expect(new Set(statuses.reads)).toEqual(new Set([200]));
    expect(new Set(statuses.orders)).toEqual(new Set([201]));
    expect(await api.onHand(sku)).toBe(units - statuses.orders.length);
  });

  it('apply an order once if its replica dies between the commit and the answer', async () => {
    const sku = await api.stockUp(5);
    const [doomed, survivor] = cluster.replicas;
    const wire = await forThisTest(startProxy(doomed!.port));
    const nginx = await forThisTest(
      startNginx(`server 127.0.0.1:${wire.port}; server 127.0.0.1:${survivor!.port} backup;`),
    );

    const lostAnswer = wire.intercept({
      match: '/stock/deductions',
      onReply: true,
      action: 'drop',
    });
    const order = apiOf(nginx.url, cluster.serviceToken).order(sku);
    await lostAnswer.hit;
    await doomed!.kill();

    const { status, headers } = await order;
    expect([status, headers.get('idempotent-replayed')]).toEqual([201, 'true']);
    expect(await api.onHand(sku)).toBe(4);
  });
});

it('a wrong setting stops the start, names itself and leaves the database empty', async () => {
  const DATABASE_URL = await freshDatabase();
  const { code, output } = await runCli([], { DATABASE_URL, ADMIN_TOKEN: 'tiny', PORT: 'http' });
  expect(code).toBe(1);
  expect(output).toMatch(/PORT: expected a whole number/);
  expect(output).toMatch(/ADMIN_TOKEN: expected at least 16/);
  expect(output).not.toContain('tiny');
  expect(await queryDatabase(DATABASE_URL, 'SHOW TABLES')).toEqual([]);
});
