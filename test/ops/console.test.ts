import type { Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Cluster, startCluster } from '../../scripts/harness/index.js';
import { sharedServers } from '../support/servers.js';
import { clientOf } from '../support/shop.js';
import { useBrowser } from './support/browser.js';

const MARKUP = `<img src=x onerror="document.title='ran'">`;
const LONG = 'W'.repeat(255);

const textOf = (page: Page, selector: string) =>
  expect.poll(() => page.locator(selector).allInnerTexts(), { timeout: 20_000 });
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

// Real replicas, so that these also show that the build ships the page.
describe('in Chromium', () => {
  const open = useBrowser();
  let cluster: Cluster<any, any>;
  let serial = 0;

  async function create(path: string, body: object): Promise<number> {
    const request = clientOf(cluster.url, cluster.adminToken).post(path);
    return (await request.set('idempotency-key', `key-${++serial}`).send(body).expect(201)).body.id;
  }

  async function connect(page: Page, token = cluster.adminToken) {
    await page.getByLabel('Admin token').fill(token);
    await page.keyboard.press('Enter');
  }

  beforeAll(async () => {
    cluster = await startCluster({ ...(await sharedServers()), replicas: 2 });
    const category = (name: string, parentId?: number, sort = 0) =>
      create('/categories', { name, parentId, sort });
    const product = (name: string, categoryId: number, skus: string[], rest = {}) => {
      const variants = skus.map((sku, i) => ({ sku, price: `${9 + i}.5` }));
      return create('/products', { name, categoryIds: [categoryId], variants, ...rest });
    };
    const [tea, cups, odd] = await Promise.all(
      ['Tea', 'Cups', MARKUP].map((name, sort) => category(name, undefined, sort)),
    );
    const [green] = await Promise.all([category('Green', tea), category(LONG, odd)]);
    const description = `<p>Hand <b>made</b></p><script>document.title='ran'</script>&lt;i&gt;`;
    await product('Sencha', await category('绿茶', green), ['small', 'large & tall']);
    await Promise.all([
      product('Assam', tea!, ['assam']),
      product(MARKUP, odd!, [MARKUP, LONG], { vendor: MARKUP, description }),
      ...Array.from({ length: 13 }, (_, n) => product(`Cup ${n}`, cups!, [`cup-${n}`])),
    ]);
    await create('/stock/counts', { items: [{ sku: 'large & tall', onHand: 100_000 }] });
  });
  afterAll(() => cluster?.stop());

  describe('the console', () => {
    it('shows the menu, and the products of a category with their availability', async () => {
      const page = await open(cluster.url);
      await textOf(page, '#branches button').toEqual(['Green', '绿茶']);
      await textOf(page, '.product footer > *').toEqual([
        'from $9.50',
        '1 of 2 in stock',
        '$9.50',
        'Sold out',
      ]);
      await textOf(page, '.variants s').toEqual(['small']);

      await button(page, '绿茶').press('Enter');
      await textOf(page, '.product h4').toEqual(['Sencha']);

      await button(page, 'Cups').click();
      await textOf(page, '.product').toHaveLength(12);
      await button(page, 'Show more').dblclick();
      await textOf(page, '.product').toHaveLength(13);
      expect(await button(page, 'Show more').isVisible()).toBe(false);
    });

    it('keeps names and descriptions as text, within the width of a phone', async () => {
      const page = await open(cluster.url, { viewport: { width: 360, height: 740 } });
      await button(page, MARKUP).click();
      await textOf(page, '#products-title, .product h4, .description').toEqual([
        MARKUP,
        MARKUP,
        'Hand made <i>',
      ]);
      await connect(page);
      await textOf(page, '.replica').toHaveLength(2);
      expect(await page.locator('main img, main script').count()).toBe(0);
      expect(await page.title()).toBe('catalog-service console');
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    });

    it('plots each replica for the admin token alone, and stores it nowhere', async () => {
      const page = await open(cluster.url);
      await connect(page, cluster.serviceToken);
      await textOf(page, '#cluster-note').toEqual(['That is not the admin token.']);

      await connect(page);
      await textOf(page, '.replica h3').toEqual(['replica-1', 'replica-2']);
      const labels = ['Requests/s', 'Hit ratio', 'DB loads/s', 'Lock waits/s', 'Orders/s'];
      await textOf(page, '.replica:first-child dt').toEqual(labels);
      async function orderRate() {
        await create('/stock/deductions', { items: [{ sku: 'large & tall', quantity: 1 }] });
        return Number(await page.locator('.replica dl > :last-child b').first().innerText());
      }
      await expect.poll(orderRate, { timeout: 20_000 }).toBeGreaterThan(0);
      expect(await page.locator('.replica polyline').count()).toBeGreaterThan(0);
      const kept = await page.evaluate(
        '[localStorage.length, sessionStorage.length, document.cookie, location.search]',
      );
      expect(kept).toEqual([0, 0, '', '']);

      await button(page, 'Disconnect').click();
      await textOf(page, '.replica').toEqual([]);
    });

    it('shows that a burst on an emptied cache costs one load', async () => {
      const page = await open(cluster.url);
      await textOf(page, '.product').toHaveLength(2);
      await connect(page);
      const statements = await cluster.mysql.statementsDuring(cluster.databaseUrl, async () => {
        await button(page, 'Send a burst').click();
        await textOf(page, '.headline').toEqual([
          '200 answers from 2 replicas cost 1 database load',
        ]);
      });
      await textOf(page, '#burst-result li b').toEqual(['replica-1', 'replica-2']);
      expect(statements.filter((sql: string) => /FROM `?category\b/i.test(sql))).toHaveLength(1);
    });

    it('says so when the service is lost, and recovers', async () => {
      const page = await open(cluster.url);
      await textOf(page, '.product').toHaveLength(2);
      await page.context().setOffline(true);
      await button(page, 'Cups').click();
      await connect(page);
      await textOf(page, '.note.error').toEqual(Array(2).fill('The service does not answer.'));
      await page.context().setOffline(false);
      await textOf(page, '#cluster-note').toEqual(['2 live replicas · last 60 s']);
    });
  });

  it('the API browser tries a route with nothing from outside', async () => {
    const page = await open(`${cluster.url}/docs`);
    await page.locator('[data-path="/health/ready"]').click();
    await button(page, 'Execute').click();
    await textOf(page, '.live-responses-table .response .response-col_status').toEqual(['200']);
  });
});
