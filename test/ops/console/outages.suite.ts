import type { Page } from 'playwright-core';
import { expect, it, onTestFinished } from 'vitest';
import { like, PATIENCE, textOf } from './browser.js';
import type { ConsoleShop } from './shop.js';

const STATE = '.connection, .outage p';
const HEALTH = '.replica .badge';

/** The unbroken lines in the second replica's plot of requests. */
function linesOfPlot(page: Page) {
  const lines = page.locator('.replica:nth-child(2) dl > :first-child polyline');
  return expect.poll(() => lines.count(), PATIENCE);
}

export function outages(shop: ConsoleShop) {
  it('says that a last good copy is stale, and that stock is unknown', async () => {
    const product = await shop.open(`#product/${shop.ids.shirt}`);
    const search = await shop.open('#shop?q=ocean');
    await textOf(product, `${STATE}, .offer-price`).toEqual(['Live', '$50.00 In stock']);
    await textOf(search, STATE).toEqual(['Live']);

    shop.databaseLink.cut();
    onTestFinished(() => shop.databaseLink.heal());
    await textOf(product, '.stale .offer-price').toEqual(['$50.00 Stock unknown']);
    await textOf(search, `${STATE}, .stale h2`).toEqual([
      'Stale',
      like('last good copy'),
      'Ocean Blue Shirt',
    ]);

    shop.databaseLink.heal();
    await textOf(search, `${STATE}, .stale`).toEqual(['Live']);
  });

  it('says what a degraded replica lacks, why, and what to do', async () => {
    const page = await shop.openAsAdmin('#cluster');
    shop.databaseLink.cut();
    onTestFinished(() => shop.databaseLink.heal());
    await textOf(page, '.replica:first-child :is(.badge, .notice)').toEqual([
      'Degraded: database',
      'The server does not answer. Check that it runs, and that DATABASE_URL leads to it.',
    ]);

    shop.databaseLink.heal();
    await textOf(page, HEALTH).toEqual(['Healthy', 'Healthy']);
  });

  it('marks a frozen replica as stale, leaves a gap in its plots, and says when it waits', async () => {
    const page = await shop.openAsAdmin('#cluster');
    const frozen = shop.cluster.replicas[1]!;
    const direct = await shop.openAt(`${frozen.url}/#shop?q=ocean`);
    await textOf(direct, STATE).toEqual(['Live']);
    await linesOfPlot(page).toBe(1);

    frozen.freeze();
    onTestFinished(() => frozen.thaw());
    await direct.goto(`${frozen.url}/#sales`);
    await textOf(direct, `${STATE}, .loading`).toEqual(['Waiting', like('slow'), 'Loading…']);
    await textOf(page, HEALTH).toEqual(['Healthy', like(/^Stale: no report for \d+ s$/)]);
    await textOf(page, '.silent dd b').toEqual(Array(5).fill('–'));

    frozen.thaw();
    await textOf(direct, `${STATE}, .loading`).toEqual(['Live']);
    await textOf(page, '.replica:not(.silent)').toHaveLength(2);
    await linesOfPlot(page).toBe(2);
  });

  it('says that the service has stopped, and recovers unaided', async () => {
    const { replicas } = shop.cluster;
    const search = await shop.open('#shop?q=ocean');
    const cluster = await shop.openAsAdmin('#cluster');
    await textOf(search, `${STATE}, .product-card h2`).toEqual(['Live', 'Ocean Blue Shirt']);
    await textOf(cluster, '.replica:not(.silent)').toHaveLength(2);

    await Promise.all(replicas.map((replica) => replica.kill()));
    await textOf(search, `${STATE}, .stale h2`).toEqual([
      'Cut off',
      like(/What is greyed out is from \d/),
      'Ocean Blue Shirt',
    ]);
    await textOf(cluster, HEALTH).toEqual([like('^Stale'), like('^Stale')]);

    await Promise.all(replicas.map((replica) => replica.restart()));
    await textOf(search, `${STATE}, .stale`).toEqual(['Live']);
    await textOf(cluster, `${STATE}, ${HEALTH}`).toEqual(['Live', 'Healthy', 'Healthy']);
  });
}
