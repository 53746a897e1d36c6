import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type JsonRequest, sendJson } from '../../scripts/harness/index.js';
import { percentile } from './measure.js';

export const REQUEST_EVERY_MS = 5;

export interface Latencies {
  p99Ms: number;
  /** Answers that were not a success. */
  failed: number;
}

/**
 * Sends requests to the servers in turn until `work` ends. They come at a fixed rate, whether or not
 * earlier ones have been answered, so a stall delays as many of them as it would in a real shop.
 */
export async function requestsDuring(
  work: Promise<unknown>,
  servers: { url: string }[],
  next: () => JsonRequest,
): Promise<Latencies> {
  const latencies: number[] = [];
  let failed = 0;
  async function send({ url }: { url: string }): Promise<void> {
    const start = performance.now();
    const { status } = await sendJson(url, next());
    latencies.push(performance.now() - start);
    if (status >= 300) failed++;
  }

  let isOver = false;
  const ending = work.finally(() => (isOver = true));
  const requests: Promise<void>[] = [];
  while (!isOver) {
    requests.push(send(servers[requests.length % servers.length]!));
    await Promise.race([sleep(REQUEST_EVERY_MS), ending]);
  }
  await Promise.all([ending, ...requests]);
  return { p99Ms: percentile(latencies, 99), failed };
}

/** An order for one unit, under a new key. */
export function orderOf(sku: string, token: string): JsonRequest {
  const body = { items: [{ sku, quantity: 1 }] };
  return { path: '/stock/deductions', token, key: randomUUID(), body };
}
