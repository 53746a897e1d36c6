import { setTimeout as sleep } from 'node:timers/promises';
import { startCluster, startReceiver, type Receiver } from '../../scripts/harness/index.js';
import { median, percentile, type Context, type Row } from '../support/index.js';

/** No SKU is counted twice in a moment, which the feed would make one event. */
const SKUS = 1000;

export const webhooksMethod = `**Webhooks.** Three replicas take turns at stock counts of ${SKUS} SKUs, about 20 a second. The time runs from
a count's answer, which follows its commit, to the arrival of its event at a receiver on loopback. A second webhook's
receiver never answers. The rate is that of one webhook that is resumed with ${SKUS} events waiting.`;

export async function webhooks(context: Context): Promise<Row[]> {
  const env = { WEBHOOK_HOSTS: '127.0.0.1' };
  const cluster = await context.own(startCluster({ nginx: false, env }));
  const receiver = await context.own(startReceiver());
  const silent = await context.own(startReceiver(() => undefined));
  let calls = 0;

  async function call(method: string, path: string, body: object): Promise<{ id: number }> {
    const response = await fetch(cluster.replicas[++calls % cluster.replicas.length]!.url + path, {
      method,
      headers: {
        authorization: `Bearer ${cluster.adminToken}`,
        'content-type': 'application/json',
        'idempotency-key': `call-${calls}`,
      },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return (await response.json()) as { id: number };
  }

  const skus = Array.from({ length: SKUS }, (_, n) => `sku-${n}`);
  const variants = skus.map((sku) => ({ sku, price: '1', options: { Number: sku } }));
  await call('POST', '/products', { name: 'Counted', variants });
  const { id } = await call('POST', '/admin/webhooks', { url: receiver.url });
  await call('POST', '/admin/webhooks', { url: silent.url });

  // Each count sets a quantity of its own, by which its event is known.
  const answeredAt: number[] = [];
  const endAt = performance.now() + (context.quick ? 8000 : 20_000);
  while (performance.now() < endAt) {
    const onHand = answeredAt.length + 1;
    await call('POST', '/stock/counts', { items: [{ sku: skus[onHand % SKUS], onHand }] });
    answeredAt.push(performance.now());
    await sleep(Math.random() * 90);
  }
  await arrival(receiver, answeredAt.length);
  const delays = receiver.requests.splice(0).map(({ body, at }) => {
    const { data } = JSON.parse(body) as { data: { onHand: number } };
    return at - answeredAt[data.onHand - 1]!;
  });

  await call('PATCH', `/admin/webhooks/${id}`, { status: 'paused' });
  await call('POST', '/stock/counts', { items: skus.map((sku) => ({ sku, onHand: 1_000_000 })) });
  await call('PATCH', `/admin/webhooks/${id}`, { status: 'active' });
  await arrival(receiver, SKUS);
  const seconds = (receiver.requests.at(-1)!.at - receiver.requests[0]!.at) / 1000;
  await cluster.stop();

  return [
    { name: 'From commit to a webhook, median', value: median(delays), unit: 'ms', detail: true },
    { name: 'From commit to a webhook, p99', value: percentile(delays, 99), unit: 'ms' },
    { name: 'One webhook catching up', value: (SKUS - 1) / seconds, unit: 'events/s' },
  ];
}

async function arrival({ requests }: Receiver, count: number): Promise<void> {
  const giveUpAt = performance.now() + 30_000;
  while (requests.length < count) {
    if (performance.now() > giveUpAt) throw new Error(`${requests.length} of ${count} events came`);
    await sleep(20);
  }
}
