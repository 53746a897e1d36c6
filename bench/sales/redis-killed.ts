import { setTimeout as sleep } from 'node:timers/promises';
import { sendJson } from '../../scripts/harness/index.js';
import { CONNECTIONS } from '../stock/load.js';
import type { Row } from '../support/index.js';
import { saleOrder } from './sale.js';
import type { Seller } from './sellers.js';

const BEFORE_MS = 2000;
const OUTAGE_MS = 1000;

/** Kills Redis in mid-sale, starts it again, and looks in the database for every order that got 201. */
export async function lostWithRedis(name: string, seller: Seller): Promise<Row> {
  const { servers, token, sale, redis } = seller;
  const accepted: string[] = [];
  let isBuying = true;
  async function buy({ url }: { url: string }): Promise<void> {
    while (isBuying) {
      const order = saleOrder(sale, token);
      if ((await sendJson(url, order)).status === 201) accepted.push(order.key);
    }
  }
  const buyers = Array.from({ length: CONNECTIONS }, (_, n) => buy(servers[n % servers.length]!));
  await sleep(BEFORE_MS);
  await redis.kill();
  await sleep(OUTAGE_MS);
  isBuying = false;
  await redis.restart();
  await Promise.all(buyers);
  await seller.settled();

  if (accepted.length === 0) throw new Error(`No order was accepted by ${name}`);
  const stored = await seller.storedKeys();
  return {
    name: `Accepted orders lost when Redis is killed: ${name}`,
    value: accepted.filter((key) => !stored.has(key)).length,
    unit: 'orders',
  };
}
