import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { inProject } from '../../scripts/harness/index.js';
import { clientOf, useShop } from '../support/shop.js';

describe('/metrics', () => {
  const shop = useShop('sqlite', { CACHE_WARM_ON_START: 'false' });
  const page = () => clientOf(shop.url, shop.env.METRICS_TOKEN).get('/metrics').expect(200);

  async function scrape(): Promise<Record<string, number>> {
    const samples = (await page()).text.matchAll(/^(catalog_\S+) (\S+)$/gm);
    return Object.fromEntries([...samples].map(([, series, value]) => [series, Number(value)]));
  }

  it('counts every answer, also the hits that skip the router', async () => {
    for (let i = 0; i < 20; i++) await shop.anyone.get('/index/catalog.json').expect(200);
    const menu = 'method="GET",route="/index/catalog.json"';
    // A second scrape must not add the totals again.
    for (const metrics of [await scrape(), await scrape()]) {
      expect(metrics).toMatchObject({
        [`catalog_http_requests_total{${menu},status="200"}`]: 20,
        'catalog_cache_reads_total{source="memory"}': 19,
        'catalog_degraded{dependency="database"}': 0,
      });
      expect(metrics[`catalog_http_request_duration_seconds_count{${menu}}`]).toBeGreaterThan(0);
    }
  });

  it('counts stock operations by what came of them', async () => {
    const post = (path: string, key: string, line: object) =>
      shop.service
        .post(path)
        .set('idempotency-key', key)
        .send({ items: [{ sku: 'tea', ...line }] });
    const product = { name: 'Tea', variants: [{ sku: 'tea', price: '5' }] };
    await shop.admin.post('/products').send(product).expect(201);
    await post('/stock/counts', 'count', { onHand: 1 }).expect(201);
    for (const key of ['first', 'first', 'second'])
      await post('/stock/deductions', key, { quantity: 1 });

    const deductions = (outcome: string) =>
      `catalog_stock_operations_total{kind="deduction",outcome="${outcome}"}`;
    expect(await scrape()).toMatchObject({
      catalog_stock_orders_total: 1,
      catalog_stock_queue_length: 0,
      [deductions('applied')]: 1,
      [deductions('replayed')]: 1,
      [deductions('refused')]: 1,
    });
  });

  it('gains no series from new ids, queries or unknown paths', async () => {
    async function wander(n: number) {
      await shop.anyone.get(`/products/${1000 + n}?from=${n}`).expect(404);
      await shop.anyone.get(`/nowhere/${n}`).expect(404);
      await shop.anyone.get(`/docs/${n}.js`).expect(404);
      await shop.service.get(`/stock/items/sku-${n}`).expect(404);
    }
    await wander(0);
    await scrape();
    const before = Object.keys(await scrape());
    for (let n = 1; n <= 10; n++) await wander(n);
    expect(Object.keys(await scrape())).toEqual(before);
  });

  it('is in the text format, with the very metrics that the manual lists', async () => {
    const { headers, text } = await page();
    expect(headers['content-type']).toContain('text/plain; version=0.0.4');
    expect(text).toMatch(/^process_resident_memory_bytes \d+$/m);
    const manual = readFileSync(inProject('docs/monitoring.md'), 'utf8');
    const names = (pattern: RegExp, source: string) => source.match(pattern)!.sort();
    expect(names(/(?<=^\| `)catalog_\w+/gm, manual)).toEqual(
      names(/(?<=^# TYPE )catalog_\w+/gm, text),
    );
  });
});
