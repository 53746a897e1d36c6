import { setTimeout as sleep } from 'node:timers/promises';
import { askJson, type Cluster, startReceiver } from '../../scripts/harness/index.js';
import type { Context } from '../support/index.js';

/** A webhook takes one event at a time, so it is not meant for every sale's `stock.changed`. */
const TYPES = ['product.updated', 'reservation.expired', 'flash_sale.started', 'flash_sale.ended'];
const CATCH_UP_MS = 10_000;

interface Page {
  items: { id: number }[];
  cursor: string;
}

/** Adds a webhook. The returned function counts the feed's events since, and those that it got. */
export async function watchWebhook(
  { url, adminToken: token }: Cluster,
  own: Context['own'],
): Promise<() => Promise<{ inFeed: number; delivered: number }>> {
  const received = new Set<number>();
  const receiver = await own(
    startReceiver(({ body, response }) => {
      received.add((JSON.parse(body) as { id: number }).id);
      receiver.requests.length = 0;
      response.writeHead(204).end();
    }),
  );
  const body = { url: receiver.url, types: TYPES };
  const { cursor } = await askJson<Page>(url, { path: '/admin/webhooks', body, token });

  async function idsAfter(after: string): Promise<number[]> {
    const path = `/events?limit=1000&types=${TYPES.join()}&after=${after}`;
    const page = await askJson<Page>(url, { path, token });
    if (page.items.length === 0) return [];
    return [...page.items.map(({ id }) => id), ...(await idsAfter(page.cursor))];
  }
  return async () => {
    const ids = await idsAfter(cursor);
    const delivered = (): number => ids.filter((id) => received.has(id)).length;
    const deadline = performance.now() + CATCH_UP_MS;
    while (delivered() < ids.length && performance.now() < deadline) await sleep(100);
    return { inFeed: ids.length, delivered: delivered() };
  };
}
