import { createConnection } from 'mysql2/promise';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import {
  queryDatabase,
  runCli,
  startProxy,
  startReplica,
  type MysqlServer,
} from '../../scripts/harness/index.js';
import { startMysqlGroup } from '../../scripts/harness/mysql-group.js';
import { apiOf, forThisTest, tally, times, type Api } from '../deploy/support.js';
import { sharedRedisUrl } from '../support/servers.js';

const STOCK = 1_000_000;
const eventually = <T>(read: () => T | Promise<T>) => expect.poll(read, { timeout: 60_000 });

/** Buyers, an editor and readers, and what they were told. */
function startSale(replicas: Api[], sku: string, categoryId: number) {
  const sale = {
    /** The answer to each order, by its idempotency key. */
    sold: new Map<string, unknown>(),
    soldBy: replicas.map(() => 0),
    /** The last edit that was answered. The category's name is its number. */
    edit: 0,
    markedStale: 0,
    refused: 0,
    faults: [] as string[],
  };
  const category = `/categories/${categoryId}`;
  let isOpen = true;
  let editsSent = 0;

  /** Anything but this status or a 503 is a fault. */
  function is(status: number, answer: { status: number; body: unknown }) {
    if (answer.status === 503) sale.refused++;
    else if (answer.status !== status) sale.faults.push(JSON.stringify(answer.body));
    return answer.status === status;
  }

  async function buy(index: number) {
    const key = randomUUID();
    // An order that was refused may have been committed, so it is sent until it is answered.
    for (let attempt = 0; attempt < 600; attempt++) {
      const answer = await replicas[index].order(sku, key);
      if (is(201, answer)) {
        sale.sold.set(key, answer.body);
        return void sale.soldBy[index]++;
      }
      await sleep(200);
    }
    throw new Error('An order was never accepted');
  }

  async function rename() {
    const edit = ++editsSent;
    const answer = await replicas[edit % 3].send('PATCH', category, { name: String(edit) });
    if (is(200, answer)) sale.edit = edit;
  }

  async function read(replica: Api) {
    const [edit, left] = [sale.edit, STOCK - sale.sold.size];
    const [page, item] = await Promise.all([category, `/stock/items/${sku}`].map(replica.get));
    if (page.headers.get('cache-status')?.includes('detail=stale')) sale.markedStale++;
    else if (is(200, page) && Number(page.body.name) < edit) {
      sale.faults.push(`Read edit ${page.body.name}, unmarked, after edit ${edit}`);
    }
    if (is(200, item) && item.body.onHand > left) {
      sale.faults.push(`Read ${item.body.onHand} on hand after it had fallen to ${left}`);
    }
  }

  async function repeat(step: () => Promise<void>) {
    while (isOpen) {
      await step().catch((error) => sale.faults.push(String(error)));
      await sleep(25);
    }
  }

  const loops = Promise.all([
    times(9, (n) => repeat(() => buy(n % 3))),
    repeat(rename),
    ...replicas.map((replica) => repeat(() => read(replica))),
  ]);
  return Object.assign(sale, {
    async close() {
      isOpen = false;
      await loops;
    },
  });
}

/** Keeps a secondary from applying what it receives, until the returned function is called. */
async function holdBack(secondary: MysqlServer) {
  const uri = secondary.url('shop');
  const connection = await createConnection({ uri, allowPublicKeyRetrieval: true });
  onTestFinished(() => connection.destroy());
  await connection.query('LOCK TABLES stock_item READ');
  // Not UNLOCK TABLES, which a new primary holds until it has caught up.
  return () => connection.destroy();
}

test('a sale goes on after its primary is killed', { timeout: 400_000 }, async () => {
  const group = await forThisTest(startMysqlGroup());
  const [primary, ...secondaries] = group.members;
  const address = await forThisTest(startProxy(primary.port));
  const env = {
    DATABASE_URL: group.databaseUrl(address.port),
    REDIS_URL: sharedRedisUrl(),
    KEY_PREFIX: `${randomUUID()}:`,
    ADMIN_TOKEN: randomUUID(),
    BINLOG: 'true',
  };
  const processes = await times(3, () => forThisTest(startReplica(env)));
  const replicas = processes.map(({ url }) => apiOf(url, env.ADMIN_TOKEN));
  const sku = await replicas[0].stockUp(STOCK);
  const { id } = await replicas[0].create('/categories', { name: '0' });
  expect((await replicas[0].get('/health/ready')).body.degraded).toEqual([]);

  const sale = startSale(replicas, sku, id);
  onTestFinished(sale.close);
  await eventually(() => sale.sold.size).toBeGreaterThan(100);

  // The hard case: the next primary has received answered orders that it has not yet applied.
  const releases = await Promise.all(secondaries.map(holdBack));
  await eventually(() => sale.sold.size).toBeGreaterThan(800);
  for (const secondary of secondaries) {
    const [{ applied }] = await secondary.query(
      'SELECT COUNT(*) AS applied FROM shop.stock_operation',
    );
    expect(applied).toBeLessThan(500);
  }
  await primary.kill();
  const killedAt = performance.now();
  const soldBefore = sale.sold.size;
  const elected = () => group.primarySeenBy(secondaries[0]);
  await eventually(async () => secondaries.includes((await elected())!)).toBe(true);
  const next = (await elected())!;
  address.redirect(next.port);

  // While it catches up, the replicas find it read-only, and leave no query waiting there.
  for (const replica of replicas) {
    const cause = async () => (await replica.get('/health/ready')).body.problems[0].cause;
    await eventually(cause).toMatch(/read-only/);
  }
  const held = "SELECT id FROM information_schema.processlist WHERE state LIKE 'Executing hook%'";
  expect(await next.query(held)).toEqual([]);
  for (const release of releases) release();

  const [soldBy, edit] = [[...sale.soldBy], sale.edit];
  await eventually(() => sale.soldBy.every((count, n) => count > soldBy[n])).toBe(true);
  const seconds = ((performance.now() - killedAt) / 1000).toFixed(1);
  await eventually(() => sale.edit > edit + 10 && sale.sold.size > soldBefore + 300).toBe(true);
  await sale.close();
  console.log(
    `${sale.sold.size} orders, ${soldBefore} before the kill. All replicas sold again ${seconds} s ` +
      `after it. ${sale.markedStale} reads were marked stale, and ${sale.refused} answers were 503.`,
  );

  expect(sale.faults.slice(0, 10)).toEqual([]);
  expect(sale.markedStale).toBeGreaterThan(0);

  // Each answered order is there, under its key, and took one unit.
  const orders = [...sale.sold];
  const replays: string[] = [];
  await times(20, async (n) => {
    for (let order; (order = orders.pop());) {
      const { headers, body } = await replicas[n % 3].order(sku, order[0]);
      expect(body).toEqual(order[1]);
      replays.push(String(headers.get('idempotent-replayed')));
    }
  });
  expect(tally(replays)).toEqual({ true: sale.sold.size });
  expect(await replicas[0].onHand(sku)).toBe(STOCK - sale.sold.size);
  expect(await runCli(['audit'], env)).toMatchObject({ code: 0 });

  // The binlog follower has moved too, and nothing has restarted the three processes.
  await queryDatabase(next.url('shop'), "UPDATE category SET name = 'By SQL'");
  for (const replica of replicas) {
    await eventually(async () => (await replica.get(`/categories/${id}`)).body.name).toBe('By SQL');
    await eventually(async () => (await replica.get('/health/ready')).body.degraded).toEqual([]);
  }
});
