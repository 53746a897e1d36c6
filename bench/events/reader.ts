import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, queryDatabase } from '../../scripts/harness/index.js';

export interface Page {
  items: { type: string; data: { sku?: string; onHand?: number } }[];
  cursor: string;
}

export async function readPage(url: string, token: string, query: string): Promise<Page> {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(`${url}/events?${query}`, { headers });
  if (!response.ok) throw new Error(`GET /events?${query}: ${await response.text()}`);
  return (await response.json()) as Page;
}

export async function outboxEmpties({ databaseUrl }: Cluster): Promise<void> {
  const sql = 'SELECT id FROM event_outbox LIMIT 1';
  while ((await queryDatabase(databaseUrl, sql)).length > 0) await sleep(100);
}

/** Follows the feed during `work` and then to its end, and checks the levels that it has read. */
export async function whileFollowing<T>(cluster: Cluster, work: () => Promise<T>): Promise<T> {
  const read = (query: string) => readPage(cluster.replicas[1]!.url, cluster.serviceToken, query);
  const onHand = new Map<string | undefined, number | undefined>();
  let { cursor } = await read('after=now');
  let isOver = false;
  async function follow(): Promise<void> {
    for (;;) {
      const wasOver = isOver;
      const page = await read(`after=${cursor}&limit=1000&waitMs=300`);
      for (const { data } of page.items) onHand.set(data.sku, data.onHand);
      cursor = page.cursor;
      if (wasOver && page.items.length === 0) return;
    }
  }
  const working = work().finally(() => outboxEmpties(cluster).finally(() => (isOver = true)));
  const [result] = await Promise.all([working, follow()]);

  const items = await queryDatabase(cluster.databaseUrl, 'SELECT sku, on_hand FROM stock_item');
  const wrong = items.find(({ sku, on_hand }) => (onHand.get(sku) ?? on_hand) !== on_hand);
  if (wrong || onHand.size === 0) throw new Error(`The feed has missed a level of ${wrong?.sku}`);
  return result;
}
