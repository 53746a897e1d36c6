import { describe, expect, onTestFinished, test } from 'vitest';
import { ALL, CacheService } from '../../src/cache/index.js';
import { withShop } from '../../src/cli/with-shop.js';
import { EventFeed, EventLog, EventPruner, FeedPoller } from '../../src/events/index.js';
import { CacheDelay } from '../../src/events/cache-delay.js';
import { numberEvents } from '../../src/events/numbering.js';
import { MAX_WAITERS } from '../../src/events/waiters.js';
import { parseSettings } from '../../src/platform/config/settings.js';
import { Database } from '../../src/platform/database/database.js';
import { gate } from '../cache/support.js';
import { eventually, times } from '../stock/support.js';
import { describeShop, type Shop, startShop, useShop } from '../support/shop.js';
import { append, categoryEvent, endOf, eventsOf, page } from './feed-support.js';
import { stockEvents } from './stock-events.suite.js';

const idsOf = ({ items }: { items: { data: { id: number } }[] }) => items.map((e) => e.data.id);
const waitersOf = (shop: Shop) => eventually(() => shop.app.get(FeedPoller).report.waiters);

async function metric(shop: Shop, name: string) {
  const { text } = await shop.admin.get('/metrics').expect(200);
  return Number(new RegExp(`^${name} (.+)$`, 'm').exec(text)![1]);
}

describeShop('the feed', (shop) => {
  async function expired(after: string) {
    const { body } = await shop.service.get('/events').query({ after }).expect(410);
    expect(body.code).toBe('cursor_expired');
    return body.reason;
  }

  test('is read in pages from its start, and has a cursor even while it is empty', async () => {
    const empty = await page(shop);
    expect(empty).toEqual({ items: [], cursor: expect.any(String) });
    await append(shop, [1, 2, 3].map(categoryEvent));
    const end = await endOf(shop);

    const first = await page(shop, { after: empty.cursor, limit: 2 });
    const like = { type: 'category.updated', actor: 'test', createdAt: expect.any(String) };
    expect(first.items).toEqual([1, 2].map((id) => ({ id, ...like, data: { id } })));
    expect(await page(shop, { limit: 2 })).toEqual(first);
    const second = await page(shop, { after: first.cursor, limit: 2 });
    expect([idsOf(second), second.cursor]).toEqual([[3], end]);
    expect(await page(shop, { after: end })).toEqual({ items: [], cursor: end });
  });

  test('starts a number of events before its end, or at its start if it has fewer', async () => {
    const after = await endOf(shop);
    await append(shop, [4, 5, 6].map(categoryEvent));
    const cursor = await endOf(shop);
    const latest = await page(shop, { last: 2 });
    expect([idsOf(latest), latest.cursor]).toEqual([[5, 6], cursor]);
    expect(await page(shop, { last: 1000 })).toEqual(await page(shop));
    expect(idsOf(await page(shop, { last: 1, after }))).toEqual([4, 5, 6]);
  });

  test('gives only the types asked for, and moves its cursor past the others', async () => {
    const after = await endOf(shop);
    await append(shop, [
      { type: 'category.deleted', data: { id: 1 } },
      categoryEvent(2),
      { type: 'category.created', data: { id: 3 } },
      { type: 'category.deleted', data: { id: 4 } },
      categoryEvent(5),
    ]);
    const end = await endOf(shop);
    const types = 'category.created,category.deleted,category.created';
    const first = await page(shop, { after, types, limit: 2 });
    const second = await page(shop, { after: first.cursor, types, limit: 2 });
    expect([idsOf(first), idsOf(second), second.cursor]).toEqual([[1, 3], [4], end]);
    expect(await page(shop, { after, types: 'catalog.reset' })).toEqual({ items: [], cursor: end });
    expect(await shop.app.get(EventFeed).lag(after, ['category.deleted'])).toEqual({
      events: 2,
      oldestAt: Date.parse(first.items[0].createdAt),
    });
  });

  test.each([
    'after=12',
    'after=',
    'after=1-a&after=2-b',
    'types=product',
    'types=',
    'limit=0',
    'limit=1001',
    'waitMs=8001',
    'cursor=1-a',
  ])('refuses ?%s', async (query) => {
    const { body } = await shop.service.get(`/events?${query}`).expect(400);
    expect(body.detail).toContain(query.split('=')[0]);
  });

  test('ends a page at a megabyte, and loses nothing by that', async () => {
    const after = await endOf(shop);
    const skus = times(1500, (n) => `${n}"\\é`.padEnd(255, 'x'));
    const large = (id: number) => ({ id, slug: 'large', skus });
    await append(
      shop,
      [1, 2, 3].map((id) => ({ type: 'product.created', data: large(id) })),
    );
    await endOf(shop);
    const first = await page(shop, { after });
    const second = await page(shop, { after: first.cursor });
    expect([idsOf(first), idsOf(second)]).toEqual([[1, 2], [3]]);
    expect(second.items[0].data).toEqual(large(3));
  });

  test('numbers a backlog once and in order, with several numbering at the same time', async () => {
    let after = await endOf(shop);
    const ids = times(6000, (n) => n + 1);
    const expiry = (id: number) =>
      ({ type: 'reservation.expired', data: { id, reference: null } }) as const;
    await append(shop, ids.map(expiry));
    const pass = () => shop.app.get(Database).pipeline((tx) => numberEvents(tx, new CacheDelay()));
    await Promise.all(times(2, pass));
    await endOf(shop);

    const events = [];
    for (let found; (found = await page(shop, { after, limit: 1000 })).items.length > 0;) {
      events.push(...found.items);
      after = found.cursor;
    }
    expect(idsOf({ items: events })).toEqual(ids);
    expect(events.at(-1)!.id - events[0].id).toBe(5999);
  });

  test('has the events of a command that has ended, and none that were rolled back', async () => {
    const settings = parseSettings({ ...shop.env, CACHE_WARM_ON_START: 'false' });
    const command = () =>
      withShop(async (app) => {
        const write = (id: number, then: () => void) =>
          app.get(Database).transaction(async (tx) => {
            await app.get(EventLog).append(tx, [categoryEvent(id)], null);
            then();
          });
        await expect(write(1, () => expect.fail('undone'))).rejects.toThrow('undone');
        await write(2, () => undefined);
      }, settings);
    expect(await eventsOf(shop, command)).toEqual([['category.updated', { id: 2 }, null]]);
  });

  test('gives a catalog event only once the cache shows its change', async () => {
    const { id } = (await shop.admin.post('/categories').send({ name: 'Tea' }).expect(201)).body;
    const cachedName = async () => (await shop.anyone.get(`/categories/${id}`)).body.name;
    for (const name of ['Green', 'Black', 'White']) {
      const after = await endOf(shop);
      const event = page(shop, { after, waitMs: 8000 });
      // This read makes the cache poll, and it may rely on that poll for a whole window.
      await cachedName();
      const write = shop.app.get<CacheService>(CacheService).write(async (tx) => {
        await tx.query('UPDATE category SET name = ? WHERE id = ?', [name, id]);
        await shop.app.get(EventLog).append(tx, [categoryEvent(id)], null);
        return { result: undefined, tags: [ALL] };
      });
      expect(idsOf(await event)).toEqual([id]);
      expect(await cachedName()).toBe(name);
      await write;
    }
  });

  test('wakes a waiter for an event of its types, and not for another', async () => {
    const waiting = page(shop, { after: 'now', types: 'category.deleted', waitMs: 8000 });
    await waitersOf(shop).toBe(1);
    await append(shop, [categoryEvent(1)]);
    await endOf(shop);
    await waitersOf(shop).toBe(1);
    await append(shop, [{ type: 'category.deleted', data: { id: 2 } }]);
    expect(idsOf(await waiting)).toEqual([2]);
  });

  test('ends a wait at its time, and when its client hangs up', async () => {
    const after = await endOf(shop);
    expect(await page(shop, { after, waitMs: 30 })).toEqual({ items: [], cursor: after });

    const client = new AbortController();
    const headers = { authorization: `Bearer ${shop.env.SERVICE_TOKEN}` };
    const url = `${shop.url}/events?after=${after}&waitMs=8000`;
    const waiting = fetch(url, { headers, signal: client.signal });
    await waitersOf(shop).toBe(1);
    client.abort();
    await expect(waiting).rejects.toThrow();
    // Sooner than the wait would end by itself.
    await expect.poll(() => metric(shop, 'catalog_event_waiters'), { timeout: 5000 }).toBe(0);
  });

  test('takes a thousand waiters, which hold no connection, and refuses one more', async () => {
    const after = await endOf(shop);
    const feed = shop.app.get(EventFeed);
    const waiting = times(MAX_WAITERS, () => feed.read({ after, limit: 1, waitMs: 50_000 }));
    await waitersOf(shop).toBe(MAX_WAITERS);
    const { body } = await shop.service.get('/events').query({ after, waitMs: 1000 }).expect(503);
    expect(body.code).toBe('overloaded');
    await append(shop, [categoryEvent(1)]);
    for (const { entries } of await Promise.all(waiting)) expect(entries).toHaveLength(1);
  });

  test('refuses a cursor that a restore has undone, also once its id is taken again', async () => {
    const backup = await endOf(shop);
    await append(shop, [categoryEvent(1)]);
    const undone = await endOf(shop);
    const [{ id }] = (await page(shop, { after: backup })).items;

    await shop.sql('DELETE FROM event_feed WHERE id >= ?', [id]);
    expect(await expired(undone)).toBe('restored');
    await append(shop, [categoryEvent(2), categoryEvent(3)]);
    await endOf(shop);
    expect(await expired(undone)).toBe('restored');
    expect((await page(shop, { after: backup })).items).toMatchObject([
      { id, data: { id: 2 } },
      {},
    ]);
  });

  test('prunes old events, and refuses only the cursors that have missed some', async () => {
    const behind = await endOf(shop);
    await append(shop, [categoryEvent(1)]);
    const caughtUp = await endOf(shop);
    const age = (days: number) =>
      shop.sql('UPDATE event_feed SET created_at = ?', [Date.now() - days * 86_400_000]);
    const { job } = shop.app.get(EventPruner);
    await age(29);
    await job.run();
    expect(idsOf(await page(shop, { after: behind }))).toEqual([1]);

    await age(31);
    await append(shop, [categoryEvent(2)]);
    await endOf(shop);
    await job.run();
    expect(await expired(behind)).toBe('pruned');
    expect(idsOf(await page(shop, { after: caughtUp }))).toEqual([2]);
    expect(idsOf(await page(shop))).toEqual([2]);
    expect(await shop.sql('SELECT id FROM event_feed')).toHaveLength(2);
    expect(await metric(shop, 'catalog_events_pruned_total')).toBeGreaterThan(6000);
  });

  test('shows its lag and its failures in the metrics, and recovers', async () => {
    const after = await endOf(shop);
    const damaged =
      "INSERT INTO event_outbox (created_at, of_catalog, size, events) VALUES (?, 0, 1, '[')";
    await shop.sql(damaged, [Date.now() - 60_000]);
    await append(shop, [categoryEvent(1)]);
    await eventually(() => metric(shop, 'catalog_event_numbering_failures_total')).not.toBe(0);
    expect(await metric(shop, 'catalog_event_lag_seconds')).toBeGreaterThanOrEqual(60);

    await shop.sql('DELETE FROM event_outbox WHERE size = 1');
    await eventually(() => metric(shop, 'catalog_event_lag_seconds')).toBe(0);
    expect(idsOf(await page(shop, { after }))).toEqual([1]);
  });

  test('resumes in the middle of a stored run, and counts the lag from there', async () => {
    const start = await endOf(shop);
    const ids = times(250, (n) => n + 1);
    await append(shop, ids.map(categoryEvent));
    await endOf(shop);
    for (const types of [undefined, 'category.updated']) {
      const first = await page(shop, { after: start, types, limit: 99 });
      const second = await page(shop, { after: first.cursor, types, limit: 102 });
      const last = await page(shop, { after: second.cursor, types });
      expect([first, second, last].map(idsOf)).toEqual([
        ids.slice(0, 99),
        ids.slice(99, 201),
        ids.slice(201),
      ]);
      expect((await shop.app.get(EventFeed).lag(first.cursor)).events).toBe(151);
    }
  });

  stockEvents(shop);
});

describe('a transaction that is slow to commit', () => {
  const shop = useShop('mysql');

  test('numbers nothing twice, if another has meanwhile numbered a longer run', async () => {
    const after = await endOf(shop);
    const [poller, database] = [shop.app.get(FeedPoller), shop.app.get(Database)];
    await poller.onModuleDestroy();
    const expire = (id: number) =>
      append(shop, [{ type: 'reservation.expired', data: { id, reference: null } }]);
    const [hasRead, mayCommit] = [gate(), gate()];
    await expire(1);
    const slow = database.pipeline((tx) => {
      const commit = tx.commit.bind(tx);
      tx.commit = (groups) => (hasRead.open(), mayCommit.opened.then(() => commit(groups)));
      return numberEvents(tx, new CacheDelay());
    });
    await hasRead.opened;
    await expire(2);
    await database.pipeline((tx) => numberEvents(tx, new CacheDelay()));
    mayCommit.open();
    await slow;
    poller.onApplicationBootstrap();
    expect(idsOf(await page(shop, { after }))).toEqual([1, 2]);
  });

  test('holds up no other event, and its own follow them', async () => {
    const after = await endOf(shop);
    const [appended, commit] = [gate(), gate()];
    const slow = shop.app.get(Database).transaction(async (tx) => {
      await shop.app.get(EventLog).append(tx, [categoryEvent(1)], null);
      appended.open();
      await commit.opened;
    });
    await appended.opened;
    for (const id of [2, 3, 4]) await append(shop, [categoryEvent(id)]);
    const cursor = await endOf(shop);
    expect(idsOf(await page(shop, { after }))).toEqual([2, 3, 4]);
    commit.open();
    await slow;
    expect(idsOf(await page(shop, { after: cursor, waitMs: 8000 }))).toEqual([1]);
  });
});

test('a shutdown answers those who wait', async () => {
  const shop = await startShop('sqlite');
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= shop.stop());
  onTestFinished(stop);
  // Far longer than the test may take.
  const waiting = shop.app.get(EventFeed).read({ limit: 1, waitMs: 600_000 });
  const request = page(shop, { waitMs: 8000 });
  await waitersOf(shop).toBe(2);
  await stop();
  expect((await waiting).entries).toEqual([]);
  expect((await request).items).toEqual([]);
});
