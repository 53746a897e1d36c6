import { setTimeout as sleep } from 'node:timers/promises';
import { ADMIN_TOKEN, type GeneratedShop } from './generated-shop.js';

export async function write(
  { url }: GeneratedShop,
  method: string,
  path: string,
  body: object,
): Promise<void> {
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/json' };
  const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path} failed: ${text}`);
}

/** Tells the replica of rows that SQL has written, and waits until its index has them. */
export async function announce(shop: GeneratedShop): Promise<void> {
  await write(shop, 'POST', '/admin/cache/invalidate', { all: true });
  for (const giveUpAt = Date.now() + 120_000; Date.now() < giveUpAt; await sleep(100)) {
    const { ok, headers } = await fetch(`${shop.url}/search`, { method: 'HEAD' });
    if (ok && !headers.get('cache-status')!.includes('stale')) return;
  }
  throw new Error('The search index was not rebuilt in time');
}

/** Milliseconds. It throws if the answer came from the cache, or has too few items. */
export async function timeUncached(
  { url }: GeneratedShop,
  path: string,
  minItems: number,
): Promise<number> {
  const start = performance.now();
  const response = await fetch(url + path);
  const body = await response.text();
  const ms = performance.now() - start;

  const { items = [] } = JSON.parse(body) as { items?: unknown[] };
  const wasCached = /\bhit\b/.test(response.headers.get('cache-status') ?? '');
  if (wasCached || items.length < minItems) {
    throw new Error(`${path} was cached, or short: ${body.slice(0, 200)}`);
  }
  return ms;
}
