import { expect, it, onTestFinished } from 'vitest';
import { startReceiver } from '../../../scripts/harness/index.js';
import { button, like, link, PATIENCE, rowsOf, textOf } from './browser.js';
import type { ConsoleShop } from './shop.js';

export function operator(shop: ConsoleShop) {
  const sell = () =>
    shop.create('/stock/deductions', { items: [{ sku: 'OBS-7741', quantity: 1 }] });

  it('sees each replica at work, and that a burst on an emptied cache costs one load', async () => {
    const { mysql, databaseUrl } = shop.cluster;
    const page = await shop.openAsAdmin('#cluster');
    await textOf(page, '.replica h2').toEqual(['replica-1', 'replica-2']);
    const ordersPerSecond = page.locator('.replica div:has(> dt:text("Orders/s")) b').first();
    const sellAndLook = () => sell().then(async () => Number(await ordersPerSecond.innerText()));
    await expect.poll(sellAndLook, PATIENCE).toBeGreaterThan(0);

    await button(page, 'Send a burst').click();
    const statements = await mysql.statementsDuring(databaseUrl, async () => {
      await button(page, 'Empty the cache').click();
      await textOf(page, '.headline').toEqual(['200 answers from 2 replicas cost 1 database load']);
    });
    const isTreeRead = (sql: string) => /FROM `?category\b/i.test(sql);
    // Each replica's search index reads the tree for itself.
    expect(statements.filter(isTreeRead).length).toBeLessThanOrEqual(3);
  });

  it('sees the latest events, and a webhook’s lag until it has caught up', async () => {
    const receiver = await startReceiver(500);
    onTestFinished(() => receiver.stop());
    const webhook = { url: `${receiver.url}/erp?key=secret`, types: ['category.created'] };
    const path = `/admin/webhooks/${await shop.create('/admin/webhooks', webhook)}`;
    const page = await shop.openAsAdmin('#events');
    await textOf(page, 'tbody tr').toHaveLength(50);
    const id = await shop.create('/categories', { name: 'Pumps', parentId: 1 });
    await textOf(page, 'tbody tr:first-child').toEqual([like(`^category.created Category ${id} `)]);

    await link(page, 'Webhooks').click();
    await rowsOf(page, 'Webhooks').toEqual([
      like(`^${receiver.url}/erp category.created failing: .* 1 event, \\d+ s behind .*500`),
    ]);
    receiver.answer = 204;
    await rowsOf(page, 'Webhooks').toEqual([like(/ active Caught up /)]);
    await shop.admin.delete(path).expect(204);
  });
}
