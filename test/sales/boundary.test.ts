import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { type Cluster, inProject, startCluster, startProxy } from '../../scripts/harness/index.js';
import { unique } from '../catalog/support.js';
import { freshDatabase, sharedMysql, sharedServers } from '../support/servers.js';
import { clientOf, type Shop, startShop } from '../support/shop.js';
import {
  addSale,
  addStocked,
  beforeBoundary,
  fromNow,
  iso,
  MINUTE,
  order,
  until,
} from './support.js';

type Client = Shop['admin'];

/** Two products that share a word. At `at`, the sale of one ends and that of the other starts. */
async function twoSales(admin: Client, at: number) {
  const word = unique('boundary');
  const [ending, starting] = await Promise.all(
    ['Ending', 'Starting'].map((name) => addStocked(admin, { name: `${name} ${word}` })),
  );
  const sales = await Promise.all([
    addSale(admin, [ending.sku], { endsAt: iso(at) }),
    addSale(admin, [starting.sku], { startsAt: iso(at), exclusive: true }),
  ]);
  return { word, ending, starting, sales };
}

/** By URL: whether its answer is the one from after the boundary. */
function viewsOf({ word, ending, starting, sales }: Awaited<ReturnType<typeof twoSales>>) {
  const isOnSale = (product: any) => product.variants[0].sale !== null;
  const idsOf = (items: any[]) => items.map(({ id }) => id).join();
  const views: Record<string, (body: any) => boolean> = {
    [ending.path]: (product) => !isOnSale(product),
    [starting.path]: isOnSale,
    [`/products?q=${word}&sort=name`]: ({ items }) => !isOnSale(items[0]) && isOnSale(items[1]),
    [`/products?sku=${starting.sku}`]: ({ items }) => isOnSale(items[0]),
    [`/search?q=${word}&sort=price`]: ({ items }) => items[0].id === starting.id,
    [`/search?q=${word}&maxPrice=8`]: ({ items }) => idsOf(items) === `${starting.id}`,
    [`/search?q=${word}&onSale=true&inStock=true`]: ({ items }) =>
      idsOf(items) === `${starting.id}`,
    [`/flash-sales/${sales[1].id}`]: ({ status }) => status === 'running',
    '/flash-sales': ({ items }) => !items.some(({ id }: any) => id === sales[0].id),
  };
  return Object.entries(views);
}

describe('on replicas whose clocks are a minute fast and a minute slow', () => {
  let cluster: Cluster<any, any>;
  let replicas: Client[];
  let admin: Client;

  beforeAll(async () => {
    cluster = await startCluster({
      ...(await sharedServers()),
      replicas: 2,
      execArgv: ['--import', inProject('test/sales/wrong-clock.mjs')],
      env: (index) => ({ CLOCK_SKEW_MS: String([MINUTE, -MINUTE][index]) }),
    });
    replicas = cluster.replicas.map(({ url }) => clientOf(url, cluster.adminToken));
    admin = replicas[0];
  });
  afterAll(() => cluster?.stop());

  it('the window is the database’s, and a retry after the end replays its 201', async () => {
    for (const [index, replica] of replicas.entries()) {
      const { sku, path } = await addStocked(replica);
      const { createdAt } = (await replica.get(path)).body;
      expect(Math.round((Date.parse(createdAt) - Date.now()) / MINUTE)).toBe([1, -1][index]);

      const sale = await addSale(replica, [sku], { startsAt: fromNow(50_000) });
      const line = { sku, flashSaleId: sale.id };
      const patch = (body: object) =>
        replica.patch(`/flash-sales/${sale.id}`).send(body).expect(200);
      const state = async () => [
        (await order(replica, line)).body.code,
        (await replica.get(path)).body.variants[0].sale?.price,
      ];
      expect(await state()).toEqual(['sale_not_started', undefined]);

      await patch({ startsAt: 'now', endsAt: fromNow(50_000) });
      expect(await state()).toEqual([undefined, '7.00']);
      const key = unique('key');
      const won = await order(replica, line, { key }).expect(201);

      await patch({ endsAt: 'now' });
      expect(await state()).toEqual(['sale_ended', undefined]);
      for (const each of replicas) await order(each, line, { key }).expect(201, won.body);
    }
  });

  it('no read that begins after a boundary shows the old price, and no product is loaded', async () => {
    const clients = [...cluster.replicas, cluster].map(({ url }) => clientOf(url));
    const { at, reads, ending, starting, sales } = await beforeBoundary(2500, async (at) => {
      const made = await twoSales(admin, at);
      const reads = [];
      for (const client of clients) {
        for (const [url, isNew] of viewsOf(made)) {
          // The third is answered by the hit shortcut.
          await client.get(url).expect(200);
          await client.get(url).expect(200);
          const { body, headers } = await client.get(url).expect(200);
          expect(isNew(body), url).toBe(false);
          expect(headers['cache-control']).toBe('public, no-cache');
          reads.push({ client, url, isNew, etag: headers.etag });
        }
      }
      return { ...made, reads };
    });

    const late: string[] = [];
    /** Revalidates without a pause from just before the boundary, until five began after it. */
    async function follow({ client, url, isNew, etag }: (typeof reads)[number]) {
      for (let after = 0; after < 5;) {
        const beganAt = Date.now();
        const { status, body } = await client.get(url).set('If-None-Match', etag);
        if (beganAt < at) continue;
        after++;
        if (status !== 200 || !isNew(body)) late.push(`${url} ${status} ${beganAt - at} ms after`);
      }
    }
    await until(at - 150);
    const statements = await (
      await sharedMysql()
    ).statementsDuring(cluster.databaseUrl, () => Promise.all(reads.map(follow)));
    expect(late).toEqual([]);
    expect(statements.length).toBeGreaterThan(0);
    const ofProductOrSchedule = /product_content|^SELECT id FROM stock_sale WHERE/;
    expect(statements.filter((sql) => ofProductOrSchedule.test(sql))).toEqual([]);

    for (const replica of replicas) {
      const tooLate = await order(replica, { sku: ending.sku, flashSaleId: sales[0].id });
      expect(tooLate.body.code).toBe('sale_ended');
      await order(replica, { sku: starting.sku, flashSaleId: sales[1].id }).expect(201);
    }
    const announced = async () => {
      const { body } = await admin.get('/events?types=flash_sale.started,flash_sale.ended');
      const typesOf = ({ id }: any) =>
        body.items.flatMap(({ type, data }: any) => (data.id === id ? type : []));
      return sales.map(typesOf);
    };
    await expect
      .poll(announced, { timeout: 20_000 })
      .toEqual([['flash_sale.started', 'flash_sale.ended'], ['flash_sale.started']]);
  });
});

it('with the database down, last good copies change their prices at the boundary', async () => {
  const proxy = await startProxy((await sharedMysql()).port);
  onTestFinished(() => proxy.stop());
  const shop = await startShop('mysql', { DATABASE_URL: proxy.route(await freshDatabase()) });
  onTestFinished(() => shop.stop());

  const { at, views } = await beforeBoundary(1500, async (at) => {
    const views = viewsOf(await twoSales(shop.admin, at));
    for (const [url, isNew] of views) expect(isNew((await shop.anyone.get(url)).body)).toBe(false);
    return { views };
  });
  proxy.cut();
  await until(at);

  for (const [url, isNew] of views) {
    const { status, body, headers } = await shop.anyone.get(url);
    // Nothing in memory can say which sales are sold out in the new period.
    if (url.startsWith('/flash-sales')) expect(status, url).toBe(503);
    else expect([status, isNew(body)], url).toEqual([200, true]);
    if (status === 200) expect(headers['cache-status']).toContain('detail=stale');
  }
  proxy.heal();
});
