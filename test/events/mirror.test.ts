import type { INestApplicationContext } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { type Env, startCluster, startReplica, tempFolder } from '../../scripts/harness/index.js';
import { withShop } from '../../src/cli/with-shop.js';
import { EventLog } from '../../src/events/index.js';
import { parseSettings } from '../../src/platform/config/settings.js';
import { insertStatements } from '../../src/platform/database/bulk-sql.js';
import { Database } from '../../src/platform/database/database.js';
import { Problem } from '../../src/platform/problem.js';
import { SkuRegistry } from '../../src/stock/index.js';
import { sharedMysql } from '../support/servers.js';
import { startShop } from '../support/shop.js';
import { eventually, times } from '../support/steps.js';
import { Mirror } from './mirror.js';

type Fault = () => Promise<unknown>;

/** Sends each request to the next replica. Gives undefined if that one is down or busy. */
function clientOf(urls: string[], token: string) {
  let turn = 0;
  return async (method: string, path: string, body?: object) => {
    const answer = await fetch(urls[turn++ % urls.length] + path, {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        'idempotency-key': randomUUID(),
        ...(body && { 'content-type': 'application/json' }),
      },
      body: JSON.stringify(body),
    })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch(() => undefined);
    if (!answer || answer.status === 503) return void (await sleep(20));
    expect(answer.status, `${method} ${path}: ${answer.text}`).toBeLessThan(300);
    return JSON.parse(answer.text || '{}');
  };
}

/** Sixteen writers. Each is a function that makes its next few changes. */
function writersOf(send: ReturnType<typeof clientOf>, command: INestApplicationContext) {
  const database = command.get(Database);
  const rollBack = new Error('Rolled back');
  const line = (sku: string) => ({ sku, quantity: 1 });
  const variant = () => ({ sku: randomUUID(), price: '1' });

  /** Waits between its event and its commit, and rolls every third back. */
  async function slowWriter(n: number) {
    const entry = { sku: randomUUID(), inventoryPolicy: 'deny', initialQuantity: 7 } as const;
    await database
      .transaction(async (tx) => {
        await command.get(SkuRegistry).register(tx, [entry]);
        // On SQLite, every other writer waits meanwhile.
        await sleep((n % 5) * (database.forUpdate ? 30 : 2));
        if (n % 3 === 0) throw rollBack;
      })
      .catch((error) => {
        if (error !== rollBack && !(error instanceof Problem && error.status === 503)) throw error;
      });
    await sleep(80);
  }
  async function buyer(n: number) {
    await send('POST', '/stock/deductions', { items: [line('falling'), line(`shelf-${n % 4}`)] });
    const cart = { items: [line(`shelf-${n % 3}`)], ttlSeconds: n % 3 === 0 ? 1 : 600 };
    const held = await send('POST', '/stock/reservations', cart);
    const step = [undefined, 'confirm', 'release'][n % 3];
    if (held && step) await send('POST', `/stock/reservations/${held.id}/${step}`);
    await sleep(20);
  }
  async function productEditor(n: number) {
    const made = await send('POST', '/products', { name: randomUUID(), variants: [variant()] });
    if (!made) return;
    const changes = { slug: randomUUID(), variants: [variant(), ...made.variants] };
    await send('PATCH', `/products/${made.id}`, changes);
    if (n % 2 === 0) await send('DELETE', `/products/${made.id}`);
  }
  async function categoryEditor(n: number) {
    const made = await send('POST', '/categories', { name: randomUUID() });
    if (made && n % 2 === 0) await send('DELETE', `/categories/${made.id}`);
  }
  return [
    ...times(6, () => slowWriter),
    ...times(6, () => buyer),
    ...times(3, () => productEditor),
    categoryEditor,
  ];
}

/** Follows the feed while the writers write and the faults strike, and then to its end. */
function mirrorUnder(faults: Fault[], urls: string[], env: Env) {
  const { DATABASE_URL, DATA_DIR, ADMIN_TOKEN } = env;
  const own = { LOG_LEVEL: 'error', CACHE_WARM_ON_START: 'false' };
  const settings = parseSettings({ DATABASE_URL, DATA_DIR, ADMIN_TOKEN, ...own });
  const send = clientOf(urls, ADMIN_TOKEN!);

  return withShop(async (command) => {
    const database = command.get(Database);
    const query = (sql: string) => database.read((db) => db.query(sql));
    const skus = ['falling', ...times(4, (n) => `shelf-${n}`)].map(
      (sku) => ({ sku, inventoryPolicy: 'deny', initialQuantity: 1_000_000 }) as const,
    );
    await database.transaction((tx) => command.get(SkuRegistry).register(tx, skus));

    const mirror = new Mirror();
    let after = '';
    async function follow(waitMs: number) {
      const page = await send('GET', `/events?limit=50&waitMs=${waitMs}${after}`);
      if (!page) return false;
      for (const event of page.items) mirror.apply(event);
      after = `&after=${page.cursor}`;
      return page.items.length === 0;
    }

    let [rounds, isOver] = [0, false];
    const repeat = async (work: (n: number) => Promise<unknown>) => {
      for (let n = 0; !isOver; n++, rounds++) await work(n);
    };
    const moreRounds = () => {
      const goal = rounds + 60;
      return vi.waitUntil(() => rounds >= goal, 40_000);
    };
    async function strike() {
      for (const fault of faults) await moreRounds().then(fault);
      await moreRounds();
    }
    const working = [...writersOf(send, command), () => follow(200)].map(repeat);
    await Promise.all([...working, strike()].map((each) => each.finally(() => (isOver = true))));

    const soon = Date.now() + 2000;
    const due = `SELECT id FROM stock_reservation WHERE status = 'held' AND expires_at < ${soon}`;
    await eventually(() => query(due)).toEqual([]);
    await eventually(() => query('SELECT id FROM event_outbox')).toEqual([]);
    await vi.waitUntil(() => follow(0), { timeout: 20_000, interval: 1 });
    return { ...mirror, differences: await mirror.differences(query) };
  }, settings);
}

const EQUAL = {
  differences: [],
  outOfOrder: [],
  types: new Set([
    ...['product.created', 'product.updated', 'product.deleted'],
    ...['category.created', 'category.deleted', 'stock.changed', 'reservation.expired'],
  ]),
};

test('a mirror ends equal to MySQL, while replicas and Redis are killed', async () => {
  const cluster = await startCluster({ mysql: await sharedMysql(), nginx: false });
  onTestFinished(cluster.stop);
  const { redis, replicas } = cluster;
  const [a, b, c] = replicas;
  const faults = [a.kill, redis.kill, b.kill, a.restart, redis.restart, c.kill];
  const urls = replicas.map(({ url }) => url);
  expect(await mirrorUnder(faults, urls, cluster.env)).toMatchObject(EQUAL);
}, 120_000);

test('a mirror ends equal to SQLite, while the replica is killed', async () => {
  const folder = tempFolder('mirror');
  const env = { DATA_DIR: folder.path, ADMIN_TOKEN: randomUUID() };
  const replica = await startReplica(env);
  onTestFinished(() => replica.stop().then(folder.remove));
  const faults = [replica.restart, () => Promise.resolve()];
  expect(await mirrorUnder(faults, [replica.url], env)).toMatchObject(EQUAL);
}, 120_000);

test('the same mirror misses changes once events are numbered before their commit', async () => {
  const early = vi.spyOn(EventLog.prototype, 'toStatements').mockImplementation(function* (events) {
    const rows = [...events].map(({ type, data }) => {
      const run = JSON.stringify([[Date.now(), [null, type, data]]]);
      return { count: 1, nonce: 1, type, created_at: Date.now(), size: 0, events: run };
    });
    yield* insertStatements('event_feed', rows);
  });
  onTestFinished(() => early.mockRestore());
  const shop = await startShop('mysql');
  onTestFinished(shop.stop);
  await shop.sql('ALTER TABLE event_feed MODIFY id BIGINT NOT NULL AUTO_INCREMENT, DROP first_id');

  const { differences } = await mirrorUnder([() => Promise.resolve()], [shop.url], shop.env);
  expect(differences).toContainEqual(expect.objectContaining({ database: '7 0', mirror: '0 0' }));
});
