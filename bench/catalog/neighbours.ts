import { setTimeout as sleep } from 'node:timers/promises';
import { orderOf, REQUEST_EVERY_MS, requestsDuring, wrk } from '../support/index.js';
import type { Context, Row } from '../support/index.js';
import { ADMIN_TOKEN, type GeneratedShop } from './generated-shop.js';
import { announce, write } from './requests.js';

const SKU = 'BACKORDERED';
/** As many words as a query may have, each of which is in most products. */
const COSTLY_SEARCH = `/search?q=${[...'aeiklmorstu12345'].join('+')}&facets=all`;

export const NEIGHBOURS_METHOD = `Neighbours: an order and a request for the menu alternate, one every ${REQUEST_EVERY_MS} ms,
while the index of 100,000 products is rebuilt, and while 64 connections repeat a search for 16 one-letter
words with all facets. The baseline is the idle replica.`;

export async function measureNeighbours(
  context: Context,
  name: string,
  shop: GeneratedShop,
): Promise<Row[]> {
  const variants = [{ sku: SKU, price: '1', inventoryPolicy: 'continue' }];
  await write(shop, 'POST', '/products', { name: SKU, variants });
  let turn = 0;
  const next = () => (++turn % 2 ? orderOf(SKU, ADMIN_TOKEN) : { path: '/index/catalog.json' });
  const during = (work: Promise<unknown>) => requestsDuring(work, [shop], next);
  const seconds = context.seconds(5);

  await during(sleep(1000));
  const idle = await during(sleep(1000 * seconds));
  const startedAt = performance.now();
  const rebuild = await during(announce(shop));
  const rebuildSeconds = (performance.now() - startedAt) / 1000;
  const flood = await during(wrk(shop.url + COSTLY_SEARCH, { seconds: 2 * seconds }));
  // Until the searches that still wait have been refused.
  await sleep(2500);

  const baseline = { name: 'idle', value: idle.p99Ms };
  const p99 = `${name}, p99 of orders and the menu`;
  return [
    { name: `${name}, rebuild of the index`, value: rebuildSeconds, unit: 's' },
    { name: `${p99} during a rebuild`, value: rebuild.p99Ms, unit: 'ms', baseline },
    { name: `${p99} under costly searches`, value: flood.p99Ms, unit: 'ms', baseline },
    {
      name: `${name}, orders and menus that failed in either`,
      value: rebuild.failed + flood.failed,
      unit: 'requests',
      target: { atMost: 0 },
    },
  ];
}
