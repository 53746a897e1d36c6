import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { ADMIN_TOKEN, startGeneratedShop, type GeneratedShop } from '../catalog/generated-shop.js';
import { orderOf, REQUEST_EVERY_MS, requestsDuring, withPeakMemory } from '../support/index.js';
import type { Context, Row } from '../support/index.js';
import type { Backend } from './shop.js';

const PRODUCTS = 50_000;

export const exportsMethod = `Exports come from two replicas, with 5,000 and 50,000 products, and the small one is timed before and after the large one. The client
reads as fast as it can, and counts the rows. Memory is the replica's, sampled ten times a second. For the p99, an order for a random SKU is sent every
${REQUEST_EVERY_MS} ms, first alone and then during an export.`;

async function stockedShop(context: Context, backend: Backend, size: number) {
  const shop = await startGeneratedShop(context, size, await backend.create());
  await shop.db.query(`INSERT INTO stock_item (sku, inventory_policy, on_hand, reserved, retired)
    SELECT sku, 'deny', 1000000, 0, 0 FROM product_variant`);
  return { ...shop, size, peakMb: 0 };
}

async function timeExport({ url, size }: GeneratedShop & { size: number }): Promise<number> {
  const start = performance.now();
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const asking = get(`${url}/exports/products`, { headers });
  const [response] = (await once(asking, 'response')) as [IncomingMessage];
  let lines = 0;
  for await (const piece of response as AsyncIterable<Buffer>) {
    for (let at = piece.indexOf(10); at >= 0; at = piece.indexOf(10, at + 1)) lines++;
  }
  assert.equal(lines, size + 1);
  return (performance.now() - start) / 1000;
}

export async function exportProducts(context: Context, backend: Backend): Promise<Row[]> {
  const small = await stockedShop(context, backend, PRODUCTS / 10);
  const large = await stockedShop(context, backend, PRODUCTS);
  const watched = async (shop: typeof small) => {
    const { result, peakMb } = await withPeakMemory(shop.replica.pid, () => timeExport(shop));
    shop.peakMb = Math.max(shop.peakMb, peakMb);
    return result;
  };
  // The first export of a process also compiles its code.
  await timeExport(small);
  const before = await watched(small);
  const seconds = { large: await watched(large), small: (before + (await watched(small))) / 2 };

  const order = () => orderOf(`SKU-${randomInt(PRODUCTS) + 1}-A`, ADMIN_TOKEN);
  await requestsDuring(sleep(1000), [large], order);
  const quiet = await requestsDuring(sleep(4000), [large], order);
  const meanwhile = await requestsDuring(timeExport(large), [large], order);
  await Promise.all([small.replica.stop(), large.replica.stop()]);
  return [
    {
      name: 'export of 50,000 products',
      value: seconds.large,
      unit: 's',
      baseline: { name: '5,000 products', value: seconds.small },
      target: { atMost: 12 },
    },
    {
      name: 'peak resident memory of that export',
      value: large.peakMb,
      unit: 'MB',
      baseline: { name: '5,000 products', value: small.peakMb },
      target: { atMost: 1.1 },
    },
    {
      name: 'orders during it, p99',
      value: meanwhile.p99Ms,
      unit: 'ms',
      baseline: { name: 'just before', value: quiet.p99Ms },
      target: { atMost: 5 },
    },
    {
      name: 'those that failed',
      value: meanwhile.failed,
      unit: 'orders',
      target: { atMost: 0 },
      detail: true,
    },
  ];
}
