import { expect, test } from 'vitest';
import { ALL, CacheService } from '../../src/cache/index.js';
import { withShop } from '../../src/cli/with-shop.js';
import { EventLog, FeedPoller } from '../../src/events/index.js';
import { CacheDelay } from '../../src/events/cache-delay.js';
import { numberEvents } from '../../src/events/numbering.js';
import { parseSettings } from '../../src/platform/config/settings.js';
import { Database } from '../../src/platform/database/database.js';
import type { Shop } from '../support/shop.js';
import { eventually, gate, times } from '../support/steps.js';
import { append, categoryEvent, endOf, eventsOf, idsOf, metric, page } from './feed-support.js';

export function numbering(shop: Shop) {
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
}

/** SQLite has one writer at a time, so these need MySQL. */
export function slowCommits(shop: Shop) {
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
}
