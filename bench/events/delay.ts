import { randomInt, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, queryDatabase } from '../../scripts/harness/index.js';
import type { EventWithActor } from '../../src/events/index.js';
import { insertOutbox } from '../../src/events/store/outbox.js';
import { type Context, percentile, type Row } from '../support/index.js';
import { outboxEmpties, readPage } from './reader.js';

export const SAMPLES = 150;
const IMPORTED = 100_000;

async function sellOne({ replicas, serviceToken }: Cluster, replica: number): Promise<void> {
  const response = await fetch(`${replicas[replica % replicas.length]!.url}/stock/deductions`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${serviceToken}`,
      'content-type': 'application/json',
      'idempotency-key': randomUUID(),
    },
    body: JSON.stringify({ items: [{ sku: 'hot', quantity: 1 }] }),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
}

/** From an order to its event at a reader that waits on another replica. */
export async function delay(context: Context, cluster: Cluster): Promise<Row[]> {
  const read = (replica: number, query: string) =>
    readPage(cluster.replicas[replica % 3]!.url, cluster.serviceToken, query);
  let { cursor } = await read(0, 'after=now');
  const samples: number[] = [];
  for (let n = 0; n < (context.quick ? 30 : SAMPLES); n++) {
    const waiting = read(n + 1, `after=${cursor}&waitMs=8000`);
    // So that orders do not fall into step with the polls.
    await sleep(randomInt(5, 55));
    const start = performance.now();
    const [page] = await Promise.all([waiting, sellOne(cluster, n)]);
    samples.push(performance.now() - start);
    if (page.items.length !== 1) throw new Error(`One order gave ${page.items.length} events`);
    cursor = page.cursor;
  }
  const name = 'From an order to a reader waiting on another replica';
  return [
    { name: `${name}, median`, value: percentile(samples, 50), unit: 'ms', detail: true },
    { name: `${name}, p99`, value: percentile(samples, 99), unit: 'ms', target: { atMost: 1000 } },
  ];
}

function* importEvents(): Generator<EventWithActor> {
  for (let id = 1; id <= IMPORTED; id++) {
    const data = { id, slug: `imported-${id}`, skus: [`IMPORTED-${id}`] };
    yield { type: 'product.created', data, actor: null };
  }
}

/** Orders, one at a time, while the events of a large import are numbered. */
export async function backlog(cluster: Cluster): Promise<Row[]> {
  async function orderP99During(work: Promise<unknown>): Promise<number> {
    let isOver = false;
    const ended = work.finally(() => (isOver = true));
    const samples: number[] = [];
    for (let n = 0; !isOver; n++) {
      const start = performance.now();
      await sellOne(cluster, n);
      samples.push(performance.now() - start);
      await sleep(5);
    }
    await ended;
    return percentile(samples, 99);
  }
  const quiet = await orderP99During(sleep(3000));
  await outboxEmpties(cluster);

  const statements = [...insertOutbox(importEvents())];
  const sql = ['BEGIN', ...statements.map((each) => each.sql), 'COMMIT'].join(';');
  const values = statements.flatMap((each) => each.values!);
  await queryDatabase(cluster.databaseUrl, sql, values);
  const start = performance.now();
  // The orders add small rows all the time. Those of the import are large.
  const isLeft = 'SELECT id FROM event_outbox WHERE size > 10000 LIMIT 1';
  async function numbered(): Promise<void> {
    while ((await queryDatabase(cluster.databaseUrl, isLeft)).length > 0) await sleep(200);
  }
  const busy = await orderP99During(numbered());
  const seconds = (performance.now() - start) / 1000;
  return [
    { name: 'Numbering the events of 100,000 imported products', value: seconds, unit: 's' },
    {
      name: 'An order meanwhile, p99',
      value: busy,
      unit: 'ms',
      baseline: { name: 'before', value: quiet },
    },
  ];
}
