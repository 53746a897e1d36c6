import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';

/** Stops a server when the current test ends. */
export async function forThisTest<T extends { stop(): Promise<unknown> }>(starting: Promise<T>) {
  const server = await starting;
  onTestFinished(async () => void (await server.stop()));
  return server;
}

/** A client that never retries, so that every failure shows. */
export function apiOf(url: string, token: string) {
  async function send(method: string, path: string, body?: unknown, headers = {}) {
    const response = await fetch(url + path, {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        'content-type': 'application/json',
        'idempotency-key': randomUUID(),
        ...headers,
      },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: text && JSON.parse(text) };
  }

  async function create(path: string, body: unknown) {
    const answer = await send('POST', path, body);
    if (answer.status !== 201) throw new Error(`POST ${path}: ${JSON.stringify(answer.body)}`);
    return answer.body;
  }

  return {
    send,
    create,
    get: (path: string) => send('GET', path),
    invalidateAll: () => send('POST', '/admin/cache/invalidate', { all: true }),
    /** Creates a product with this many units, and returns its SKU. */
    async stockUp(onHand: number) {
      const sku = randomUUID();
      await create('/products', { name: sku, variants: [{ sku, price: '5' }] });
      await create('/stock/counts', { items: [{ sku, onHand }] });
      return sku;
    },
    order: (sku: string, key: string = randomUUID()) =>
      send(
        'POST',
        '/stock/deductions',
        { items: [{ sku, quantity: 1 }] },
        { 'idempotency-key': key },
      ),
    onHand: async (sku: string) => (await send('GET', `/stock/items/${sku}`)).body.onHand as number,
  };
}

export type Api = ReturnType<typeof apiOf>;

export const times = <T>(count: number, each: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length: count }, (_, index) => each(index)));

export function tally(values: unknown[]) {
  const counts: Record<string, number> = {};
  for (const value of values.map(String)) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}
