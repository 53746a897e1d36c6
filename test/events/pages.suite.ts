import { expect, test } from 'vitest';
import { EventFeed } from '../../src/events/index.js';
import type { Shop } from '../support/shop.js';
import { times } from '../support/steps.js';
import { append, categoryEvent, endOf, idsOf, page } from './feed-support.js';

export function pages(shop: Shop) {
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
}
