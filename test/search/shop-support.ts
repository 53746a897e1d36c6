import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { ProductFollower } from '../../src/search/following/product-follower.js';
import { SearchService } from '../../src/search/search.service.js';
import { isStale } from '../cache/support.js';
import { namesOf } from '../catalog/support.js';
import type { Shop } from '../support/shop.js';

/** The body of an answer that is not marked stale. */
export async function search(shop: Shop, query: object | string = {}) {
  const answer = await shop.anyone.get('/search').query(query).expect(200);
  expect(isStale(answer), 'marked stale').toBe(false);
  return answer.body;
}

export const found = async (shop: Shop, query: object | string) =>
  namesOf((await search(shop, query)).items);

export const reportOf = (shop: Shop) => shop.app.get(SearchService).report;

export const invalidate = (shop: Shop, body: object = { all: true }) =>
  shop.admin.post('/admin/cache/invalidate').send(body).expect(200);

export const post = (shop: Shop, path: string, body: object) =>
  shop.admin.post(path).set('Idempotency-Key', randomUUID()).send(body).expect(201);

export const count = (shop: Shop, onHand: Record<string, number>) =>
  post(shop, '/stock/counts', {
    items: Object.entries(onHand).map(([sku, onHand]) => ({ sku, onHand })),
  });

/** Starts a rebuild on each replica that gets nowhere until the result is called. */
export async function holdRebuild(shops: Shop[], { isOverdue = true } = {}) {
  const followers = shops.map(({ app }) => app.get(ProductFollower));
  await Promise.all(shops.map((shop) => search(shop)));
  const held = followers.map(({ rebuild }) =>
    vi.spyOn(rebuild as any, 'advance').mockImplementation(() => sleep(5, false)),
  );
  const release = () => held.forEach((spy) => spy.mockRestore());
  onTestFinished(release);
  await invalidate(shops[0]!);
  for (const follower of followers) {
    await follower.catchUp();
    if (isOverdue) follower.rebuild.neededSince! -= 60_000;
  }
  return async () => {
    release();
    await Promise.all(followers.map(({ rebuild }) => rebuild.running));
  };
}
