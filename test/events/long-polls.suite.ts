import { expect, onTestFinished, test } from 'vitest';
import { EventFeed, FeedPoller } from '../../src/events/index.js';
import { MAX_WAITERS } from '../../src/events/waiters.js';
import { type Shop, startShop } from '../support/shop.js';
import { eventually, times } from '../support/steps.js';
import { append, categoryEvent, endOf, idsOf, metric, page } from './feed-support.js';

const waitersOf = (shop: Shop) => eventually(() => shop.app.get(FeedPoller).report.waiters);

export function longPolls(shop: Shop) {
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
}

export function shutdown() {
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
}
