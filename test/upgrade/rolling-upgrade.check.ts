import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { queryDatabase, type Replica } from '../../scripts/harness/index.js';
import type { Backend } from '../support/shop.js';
import { differences, masked } from './compare/answers.js';
import { columnBreaks, type Columns } from './compare/columns.js';
import { lost, metricsIn } from './compare/names.js';
import { openApiBreaks } from './compare/openapi.js';
import { ask, type Answer, type Exchange } from './support/client.js';
import { startDeployment, type Deployment } from './support/deployment.js';
import { MixedLoad, ON_HAND } from './support/mixed-load.js';
import {
  followReleasedOrders,
  orderOnRelease,
  type ReleasedOrders,
} from './support/released-orders.js';
import { fillShop, readShop } from './support/requests.js';

vi.setConfig({ testTimeout: 120_000, hookTimeout: 600_000 });

const MENU = { path: '/index/catalog.json', token: 'none' } as const;
/** Far below an entry's life, so only the binlog can explain a change that shows within it. */
const SOON = { timeout: 20_000, interval: 50 };

/** What a program may rely on. `detail` and `message` are for people. */
function contractOf({ status, headers, body }: Answer) {
  const { 'content-type': type, 'cache-control': caching, 'idempotent-replayed': replay } = headers;
  return masked({ status, type, caching, replay, body }, /^(detail|message)$/);
}

/** Asks `replica` the recorded requests, and compares each answer with the recorded one. */
async function askAgain(
  replica: Replica,
  exchanges: Exchange[],
  recordedBy: 'release' | 'current',
) {
  expect(exchanges.length).toBeGreaterThan(0);
  const faults: string[] = [];
  for (const { request, answer } of exchanges) {
    const [recorded, fresh] = [contractOf(answer), contractOf(await ask(replica, request))];
    const [released, current] = recordedBy === 'release' ? [recorded, fresh] : [fresh, recorded];
    faults.push(...differences(released, current, `${request.path} ${request.key ?? ''}`));
  }
  return faults;
}

/** What a repeat of each key must be answered: its first success again, or the refusal of reuse. */
const replaysOf = (writes: Exchange[]): Exchange[] =>
  writes
    .filter(({ request, answer }) => request.key && [201, 422].includes(answer.status))
    .map(({ request, answer }) => {
      const replayed = answer.status === 201 && { 'idempotent-replayed': 'true' };
      return { request, answer: { ...answer, headers: { ...answer.headers, ...replayed } } };
    });

// The steps of one upgrade, in order: each test goes on from where the one before has left it.
describe.each<Backend>(['sqlite', 'mysql'])('a rolling upgrade on %s', (backend) => {
  const onMysql = backend === 'mysql';
  let shop: Deployment;
  let release: Replica;
  let current: Replica;
  let released: { writes: Exchange[]; reads: Exchange[]; columns: Columns; metrics: string };
  let orders: ReleasedOrders;
  let load: MixedLoad;
  const both = () => [release, current];
  const bodyOf = async (replica: Replica, path: string) => (await ask(replica, { path })).body;

  beforeAll(async () => {
    shop = await startDeployment(backend);
    release = await shop.start('release');
    const writes = await fillShop(release, 'old');
    orders = await orderOnRelease(release);
    released = {
      writes,
      reads: await readShop(release, 'old'),
      columns: await shop.columns(),
      metrics: await bodyOf(release, '/metrics'),
    };
    current = await shop.start('current');
  });
  afterAll(() => shop?.stop());

  async function expectDirectSqlToShow(name: string) {
    await Promise.all(both().map((replica) => bodyOf(replica, '/categories/1')));
    await queryDatabase(shop.servers!.databaseUrl, 'UPDATE category SET name = ? WHERE id = 1', [
      name,
    ]);
    for (const replica of both()) {
      await expect.poll(() => bodyOf(replica, '/categories/1'), SOON).toMatchObject({ name });
    }
  }

  async function expectFollower(replica: Replica) {
    await expect.poll(() => bodyOf(replica, '/metrics'), SOON).toMatch(/^\w+_following 1$/m);
  }

  it('keeps every released column', async () => {
    expect(released.columns.stock_item).toHaveProperty('sku');
    expect(columnBreaks(released.columns, await shop.columns())).toEqual([]);
  });

  it('keeps all that the OpenAPI document promised', async () => {
    const [before, now] = await Promise.all(both().map((each) => bodyOf(each, '/openapi.json')));
    expect(before.paths).toHaveProperty('/stock/deductions');
    expect(openApiBreaks(before, now)).toEqual([]);
  });

  it('answers the release’s reads and cursors as it did', async () => {
    expect(await askAgain(current, released.reads, 'release')).toEqual([]);
  });

  it('replays the release’s idempotency keys, and changes nothing by it', async () => {
    expect(await askAgain(current, replaysOf(released.writes), 'release')).toEqual([]);
    const stock = released.reads.filter(({ request }) => request.path.startsWith('/stock'));
    expect(await askAgain(current, stock, 'release')).toEqual([]);
  });

  it('edits, cancels and returns the holds and orders that the release made', () =>
    followReleasedOrders(orders, release, current));

  it('on a new database, makes the same columns, and answers and counts the same writes', async () => {
    const fresh = await startDeployment(backend);
    try {
      const replica = await fresh.start('current');
      expect(columnBreaks(released.columns, await fresh.columns())).toEqual([]);
      const comparable = (writes: Exchange[]) =>
        writes.map(({ answer }) => masked(contractOf(answer), /^id$|At$/));
      const writes = await fillShop(replica, 'old');
      expect(differences(comparable(released.writes), comparable(writes))).toEqual([]);

      await readShop(replica, 'old');
      const names = metricsIn(released.metrics).filter((name) => !name.includes('status="503"'));
      expect(names).toContain('catalog_stock_orders_total counter');
      expect(lost(names, metricsIn(await bodyOf(replica, '/metrics')))).toEqual([]);
    } finally {
      await fresh.stop();
    }
  });

  it('under load, each version loads a new key once, and shows the other’s edits', async () => {
    if (onMysql) await expectFollower(release);
    load = await MixedLoad.prepare([release, current]);
    await load.during(async () => {
      const crowds = both().map((replica) =>
        Promise.all(Array.from({ length: 50 }, () => ask(replica, { path: '/users?limit=77' }))),
      );
      for (const answers of await Promise.all(crowds)) {
        expect(answers.filter(({ status }) => status !== 200)).toEqual([]);
        const loads = answers.filter(({ headers }) => headers['cache-status']!.endsWith('stored'));
        expect(loads).toHaveLength(1);
      }
      if (onMysql) await expectDirectSqlToShow('Seen by the release');
    });
  });

  it('the release starts on our schema, reads what we wrote, and replays our keys', async () => {
    await release.terminate();
    const writes = await fillShop(current, 'new');
    if (onMysql) await expectFollower(current);
    await release.restart();
    expect(await askAgain(release, await readShop(current, 'new'), 'current')).toEqual([]);

    expect(await askAgain(release, replaysOf(writes), 'current')).toEqual([]);
  });

  it('the release’s edits keep the fields that it lacks, and its deletions free their ids', async () => {
    const extrasOf = (externalId: string) => ({ externalId, metadata: { bin: '7' } });
    const variantOf = (sku: string, price = '1.00') => ({
      sku,
      price,
      weightGrams: 5,
      ...extrasOf(sku),
    });
    const fields = { ...extrasOf('erp-1'), listed: false, attributes: { Material: ['Oak'] } };
    const create = (body: object) =>
      ask(current, { path: '/products', body: { name: 'Ours', ...body } });
    const { body } = await create({
      ...fields,
      variants: ['x1', 'x2', 'x3'].map((sku) => variantOf(sku)),
    });
    const path = `/products/${body.id}`;

    const variants = ['x3', 'x1'].map((sku) => ({ sku, price: '2' }));
    const edited = await ask(release, {
      method: 'PATCH',
      path,
      body: { name: 'Theirs', variants },
    });
    expect(edited.status).toBe(200);
    expect(await bodyOf(current, `/admin${path}`)).toMatchObject({
      ...fields,
      name: 'Theirs',
      variants: [variantOf('x3', '2.00'), variantOf('x1', '2.00')],
    });

    const heirOf = (sku: string) => ({ ...variantOf(sku), sku: `heir-${sku}` });
    expect((await create({ variants: [heirOf('x2')] })).status).toBe(201);
    expect((await create({ variants: [heirOf('x1')] })).status).toBe(409);
    expect((await ask(release, { method: 'DELETE', path })).status).toBe(204);
    expect((await create({ ...fields, variants: [heirOf('x1')] })).status).toBe(201);
  });

  it('a sale outlasts the release’s edits and orders, which go on at the regular price', async () => {
    const sku = 'on-sale';
    const product = { name: 'On sale', variants: [{ sku, price: '10' }] };
    const path = `/products/${(await ask(release, { path: '/products', body: product })).body.id}`;
    const post = (replica: Replica, route: string, key: string, line: object) =>
      ask(replica, { path: `/stock/${route}`, key, body: { items: [{ sku, ...line }] } });
    await post(release, 'counts', 'sale-count', { onHand: 5 });
    const terms = { name: 'Drop', startsAt: 'now', endsAt: '2099-01-01T00:00:00Z' };
    const items = [{ sku, price: '7', quota: 2 }];
    const { id } = (await ask(current, { path: '/flash-sales', body: { ...terms, items } })).body;
    const line = { quantity: 1, flashSaleId: id };
    expect((await post(current, 'deductions', 'sale-1', line)).status).toBe(201);

    expect((await post(release, 'deductions', 'sale-2', line)).status).toBe(400);
    expect((await post(release, 'deductions', 'sale-3', { quantity: 1 })).status).toBe(201);
    await bodyOf(current, path);
    await ask(release, { method: 'PATCH', path, body: { variants: [{ sku, price: '11' }] } });
    expect((await bodyOf(release, path)).variants[0]).not.toHaveProperty('sale');
    expect((await bodyOf(current, path)).variants).toMatchObject([
      { price: '11.00', sale: { id, price: '7.00' } },
    ]);
    const counted = await bodyOf(current, `/admin/flash-sales/${id}`);
    expect(counted.items).toMatchObject([{ sold: 1, remaining: 1 }]);
  });

  it('the release’s holds and orders are edited, cancelled and returned like new ones', async () => {
    const sku = 'shared-order';
    const post = async (replica: Replica, path: string, body: object, method = 'POST') => {
      const answer = await ask(replica, { method, path, body, key: crypto.randomUUID() });
      expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
      return answer.body;
    };
    const units = (quantity: number) => ({ items: [{ sku, quantity }] });
    await post(release, '/products', { name: 'Shared', variants: [{ sku, price: '1' }] });
    await post(release, '/stock/counts', { items: [{ sku, onHand: 10 }] });
    const sold = await post(release, '/stock/deductions', { ...units(2), reference: 'theirs' });
    const held = await post(release, '/stock/reservations', units(3));

    await post(current, `/stock/reservations/${held.id}`, units(2), 'PATCH');
    await post(release, `/stock/reservations/${held.id}/confirm`, {});
    await post(current, `/stock/orders/${held.id}/cancellations`, units(1));
    await post(current, `/stock/orders/${sold.id}/returns`, units(2));
    expect(await bodyOf(current, `/stock/orders/${sold.id}`)).toMatchObject({
      reference: 'theirs',
      items: [{ quantity: 2, returned: 2 }],
    });
    expect(await bodyOf(release, `/stock/items/${sku}`)).toMatchObject({ onHand: 9, reserved: 0 });
  });

  it('under load, the last unit is sold, and direct SQL shows while we follow the binlog', () =>
    load.during(async () => {
      if (onMysql) await expectDirectSqlToShow('Seen by this version');
      await expect.poll(() => load.sold.scarce, SOON).toBeGreaterThanOrEqual(ON_HAND.scarce);
    }));

  it.runIf(onMysql)('both go on selling and editing when Redis is lost', () =>
    load.during(async () => {
      await shop.servers!.redis.kill();
      for (const replica of both()) {
        const readiness = () => bodyOf(replica, '/health/ready');
        await expect.poll(readiness, SOON).toMatchObject({ degraded: ['redis'] });
      }
    }),
  );

  it('every answered order was applied once, and both audits pass', async () => {
    expect(load.sold.scarce).toBe(ON_HAND.scarce);
    for (const replica of both()) {
      expect((await bodyOf(replica, '/stock/items?sku=plenty&sku=scarce')).items).toMatchObject([
        { sku: 'plenty', onHand: ON_HAND.plenty - load.sold.plenty, reserved: 0 },
        { sku: 'scarce', onHand: 0, reserved: 0 },
      ]);
    }
    const audits = [shop.command('release', 'audit'), shop.command('current', 'audit')];
    for (const audit of await Promise.all(audits)) {
      expect(audit).toEqual({ code: 0, output: expect.stringContaining('The audit passed') });
    }
  });

  it.runIf(onMysql)('both serve the menu, marked stale, when the database is lost', async () => {
    const menus = await Promise.all(both().map((replica) => ask(replica, MENU)));
    shop.servers!.link.cut();
    for (const [index, replica] of both().entries()) {
      await expect
        .poll(() => ask(replica, MENU), SOON)
        .toMatchObject({
          status: 200,
          headers: { 'cache-status': expect.stringContaining('stale') },
          body: menus[index]!.body,
        });
    }
  });
});
