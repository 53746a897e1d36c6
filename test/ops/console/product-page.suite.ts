import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { button, like, link, PATIENCE, PHONE, rowsOf, textOf, widthOf } from './browser.js';
import { LONG, MARKUP } from './catalog.js';
import type { ConsoleShop } from './shop.js';

const loadedPictures = (page: Page) =>
  expect.poll(
    () =>
      page.evaluate(
        '[...document.querySelectorAll("main img")].filter((i) => i.naturalWidth).length',
      ),
    PATIENCE,
  );

export function productPage(shop: ConsoleShop) {
  it('has every variant, leads with one that is in stock, and adds quantities for a token', async () => {
    const page = await shop.open('#shop?q=frameset');
    await textOf(page, '.product-card .price').toEqual(['$59.00 – $99.00']);
    await link(page, 'Fixed Gear Frameset').click();
    await textOf(page, '.offer-price').toEqual(['$99.00 In stock']);
    await textOf(page, '.facts > *').toEqual(['Material', 'Steel', 'Categories', 'Track']);

    const rows = Array.from({ length: 69 }, (_, n) => {
      const offer = n === 0 ? '$59.00 Sold out' : '$99.00 In stock';
      return `Tone ${Math.floor(n / 3)} / ${50 + (n % 3)} cm FRAME-${n} ${offer}`;
    });
    await rowsOf(page, 'Variants').toEqual(rows);
    await link(page, 'Tone 0 / 50 cm').click();
    await textOf(page, '.offer-price').toEqual(['$59.00 Sold out']);
    await page.getByLabel('Variant', { exact: true }).selectOption('Tone 22 / 52 cm');
    await textOf(page, '.offer > p').toEqual(['$99.00 In stock', 'SKU FRAME-68']);
    await shop.connect(page);
    await rowsOf(page, 'Variants').toEqual(rows.map((row, n) => `${row} ${n && 100 + n}`));
  });

  it('loads its own pictures at once, and another host’s only once they are turned on', async () => {
    const { pictureHost, ids } = shop;
    const page = await shop.open(`#product/${ids.shirt}`, { alsoReaches: pictureHost.url });
    await loadedPictures(page).toBe(1);

    await page.goto(`${shop.cluster.url}/#product/${ids.frameset}`);
    await button(page, 'Picture 12 of 12').click();
    expect([await page.locator('main img').count(), pictureHost.requests]).toEqual([0, []]);
    await page.getByLabel('Load pictures from other hosts').check();
    await loadedPictures(page).toBe(13);
    expect(await page.locator('.gallery > img').getAttribute('src')).toMatch(/\/11\.svg$/);
    expect(pictureHost.requests.filter(({ headers }) => headers.referer)).toEqual([]);
  });

  it('counts a sale down by the service’s clock, and drops its price once it has sold out', async () => {
    const id = await shop.create('/flash-sales', {
      name: 'Shirt hour',
      startsAt: 'now',
      endsAt: new Date(Date.now() + 3_600_000),
      items: [{ sku: 'OBS-7741', price: '35', quota: 1, perCustomer: 2 }],
    });
    const page = await shop.open();
    await textOf(page, '.sale-banner').toEqual([like(/^Shirt hour 1 item/)]);
    await page.clock.setSystemTime(Date.now() + 86_400_000);
    await page.goto(`${shop.cluster.url}/#product/${shop.ids.shirt}`);
    await textOf(page, '.offer-price, .offer .notice').toEqual([
      '$35.00 $50.00 In stock',
      like(/^Shirt hour ends in 59 min \d+ s\. At most 2 for each customer\.$/),
    ]);
    await textOf(page, '[role=timer]').not.toEqual(await page.getByRole('timer').allInnerTexts());

    const items = [{ sku: 'OBS-7741', quantity: 1, flashSaleId: id }];
    await shop.create('/stock/deductions', { items, customer: 'ada' });
    await textOf(page, '.offer-price, .offer .notice').toEqual([
      '$50.00 In stock',
      like('sold out'),
    ]);
    await shop.admin.patch(`/flash-sales/${id}`).send({ endsAt: 'now' }).expect(200);
  });

  it('keeps the shop’s text as text on every screen, within the width of a phone', async () => {
    const { hostile, odd } = shop.ids;
    const sale = await shop.create('/flash-sales', {
      name: MARKUP + LONG.slice(100),
      startsAt: '2099-01-01T00:00:00Z',
      endsAt: '2099-01-02T00:00:00Z',
      items: [{ sku: MARKUP, price: '0.50' }],
    });
    await shop.create('/stock/adjustments', { items: [{ sku: MARKUP, delta: 1 }], reason: MARKUP });
    const page = await shop.openAsAdmin(`#product/${hostile}`, PHONE);
    await textOf(page, 'h1, .description').toEqual([MARKUP, 'Hand made on site, in style <i>']);
    await textOf(page, '.description b').toEqual(['made']);
    const sku = encodeURIComponent(MARKUP);
    for (const place of [
      `product/${hostile}`,
      `shop?categoryId=${odd}&tag=${LONG}`,
      'products?q=onerror',
      `stock?sku=${sku}&sku=${LONG}`,
      `sku?sku=${sku}`,
      'sales?status=scheduled',
      `sale/${sale}`,
      'events',
    ]) {
      await page.goto(`${shop.cluster.url}/#${place}`);
      await textOf(page, '.connection, main').toEqual(['Live', expect.stringContaining(MARKUP)]);
      const markup = 'main :is(img, script, style, iframe, [onclick], [href^=javascript])';
      const found = [await page.locator(markup).count(), await widthOf(page)];
      expect(found, place).toEqual([0, PHONE.viewport.width]);
    }
  });
}
