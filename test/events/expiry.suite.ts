import { expect, test } from 'vitest';
import { EventPruner } from '../../src/events/index.js';
import type { Shop } from '../support/shop.js';
import { append, categoryEvent, endOf, idsOf, metric, page } from './feed-support.js';

export function expiry(shop: Shop) {
  async function expired(after: string) {
    const { body } = await shop.service.get('/events').query({ after }).expect(410);
    expect(body.code).toBe('cursor_expired');
    return body.reason;
  }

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
}
