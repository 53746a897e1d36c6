import { expect, it, onTestFinished } from 'vitest';
import { like, PATIENCE, textOf } from './browser.js';
import type { ConsoleShop } from './shop.js';

const STATE = '.connection, .outage p';
const HEALTH = '.replica .badge';

export function outages(shop: ConsoleShop) {
  it('says that it is loading, then waiting, and that a last good copy is stale', async () => {
    const page = await shop.open(`#product/${shop.ids.shirt}`);
    await textOf(page, `${STATE}, .offer-price`).toEqual(['Live', '$50.00 In stock']);

    shop.databaseLink.cut();
    onTestFinished(() => shop.databaseLink.heal());
    await textOf(page, '.outage p, .stale .offer-price').toEqual([
      like('This page keeps trying'),
      '$50.00 Stock unknown',
    ]);
    await page.goto(`${shop.cluster.url}/#shop?q=ocean`);
    await textOf(page, `${STATE}, .stale h2`).toEqual([
      'Stale',
      like('last good copy'),
      'Ocean Blue Shirt',
    ]);
    shop.databaseLink.heal();
    await textOf(page, `${STATE}, .stale`).toEqual(['Live']);

    const { nginx } = shop.cluster;
    nginx!.freeze();
    onTestFinished(() => nginx!.thaw());
    await page.goto(`${shop.cluster.url}/#sales`);
    await textOf(page, '.loading').toEqual(['Loading…']);
    await textOf(page, STATE).toEqual(['Waiting', like('slow to answer')]);
    nginx!.thaw();
    await textOf(page, `${STATE}, .loading`).toEqual(['Live']);
  });

  it('marks a frozen replica as stale, and leaves a gap in its plots', async () => {
    const page = await shop.openAsAdmin('#cluster');
    const second = page.locator('.replica').nth(1);
    const lines = expect.poll(
      () => second.locator('svg').first().locator('polyline').count(),
      PATIENCE,
    );
    await lines.toBe(1);

    const replica = shop.cluster.replicas[1]!;
    replica.freeze();
    onTestFinished(() => replica.thaw());
    await textOf(page, HEALTH).toEqual(['Healthy', like(/^Stale: no report for \d+ s$/)]);
    await textOf(second, 'dd b').toEqual(Array(5).fill('–'));

    replica.thaw();
    await textOf(page, '.replica:not(.silent)').toHaveLength(2);
    await lines.toBe(2);
  });

  it('says that the service has stopped, and recovers unaided', async () => {
    const { replicas } = shop.cluster;
    const [store, cluster] = [await shop.open('#shop?q=ocean'), await shop.openAsAdmin('#cluster')];
    await textOf(store, `${STATE}, .product-card h2`).toEqual(['Live', 'Ocean Blue Shirt']);
    await textOf(cluster, '.replica:not(.silent)').toHaveLength(2);

    await Promise.all(replicas.map((replica) => replica.kill()));
    await textOf(store, `${STATE}, .stale h2`).toEqual([
      'Cut off',
      like(/What is greyed out is from \d/),
      'Ocean Blue Shirt',
    ]);
    await textOf(cluster, HEALTH).toEqual([like('^Stale'), like('^Stale')]);

    await Promise.all(replicas.map((replica) => replica.restart()));
    await textOf(store, `${STATE}, .stale`).toEqual(['Live']);
    await textOf(cluster, `${STATE}, ${HEALTH}`).toEqual(['Live', 'Healthy', 'Healthy']);
  });
}
