import { expect } from 'vitest';
import { EventLog, type NewEvent } from '../../src/events/index.js';
import { Database } from '../../src/platform/database/database.js';
import type { Shop } from '../support/shop.js';

export interface FeedEvent {
  id: number;
  type: string;
  createdAt: string;
  actor: string | null;
  data: any;
}

export async function page(shop: Shop, query: object = {}) {
  const { body } = await shop.service.get('/events').query(query).expect(200);
  return body as { items: FeedEvent[]; cursor: string };
}

/** The cursor at the end, once all that is committed has been numbered. */
export async function endOf(shop: Shop) {
  const outbox = () => shop.sql('SELECT id FROM event_outbox LIMIT 1');
  await expect.poll(outbox, { timeout: 20_000, interval: 20 }).toEqual([]);
  return (await page(shop, { after: 'now' })).cursor;
}

/** `[type, data, actor]` of each event that `work` caused. */
export async function eventsOf(shop: Shop, work: () => PromiseLike<unknown>) {
  const after = await endOf(shop);
  await work();
  await endOf(shop);
  const { items } = await page(shop, { after, limit: 1000 });
  return items.map(({ type, data, actor }) => [type, data, actor]);
}

export const append = (shop: Shop, events: NewEvent[]) =>
  shop.app.get(Database).transaction((tx) => shop.app.get(EventLog).append(tx, events, 'test'));

export const categoryEvent = (id: number): NewEvent => ({ type: 'category.updated', data: { id } });

export const idsOf = ({ items }: { items: { data: { id: number } }[] }) =>
  items.map((e) => e.data.id);

export async function metric(shop: Shop, name: string) {
  const { text } = await shop.admin.get('/metrics').expect(200);
  return Number(new RegExp(`^${name} (.+)$`, 'm').exec(text)![1]);
}
