import { readFile } from 'node:fs/promises';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { button, like, link, PATIENCE, PHONE, rowsOf, textOf } from './browser.js';
import type { ConsoleShop } from './shop.js';

async function checkFile(page: Page, text: string) {
  const file = { name: 'prices.csv', mimeType: 'text/csv', buffer: Buffer.from(text) };
  await page.getByLabel('File', { exact: true }).setInputFiles(file);
  await textOf(page, '.report').toEqual([]);
  await button(page, 'Check the file').click();
}

export function merchant(shop: ConsoleShop) {
  it('sees an unpublished product, which a visitor does not', async () => {
    const page = await shop.openAsAdmin('#products');
    await link(page, 'Unpublished').click();
    await rowsOf(page, 'Products').toEqual([like(/^Next Season Jacket Unpublished/)]);
    await link(page, 'Next Season Jacket').click();
    await textOf(page, 'h1, .heading .badge').toEqual(['Next Season Jacket', 'Unpublished']);
    await button(page, 'Disconnect').click();
    await textOf(page, 'h1').toEqual(['No such product']);
  });

  it('sees a SKU’s quantities by location, and its ledger from the newest', async () => {
    const items = (quantity: number) => [{ sku: 'CUP-2', quantity }];
    await shop.create('/stock/locations', { code: 'north', name: 'North shop', priority: 5 });
    await shop.create('/stock/transfers', { from: 'default', to: 'north', items: items(20) });
    await shop.create('/stock/reservations', { items: items(3), reference: 'cart-7' });
    const page = await shop.openAsAdmin('#stock');
    await page.getByLabel('Location').selectOption('North shop');
    await rowsOf(page, 'Stock').toEqual([like(/^CUP-2 Cup 2.* 20 0 20 0$/)]);
    await link(page, 'CUP-2').click();
    await rowsOf(page, 'Locations').toEqual([
      like(/ 30 3 27 0$/),
      'North shop 20 0 20 0',
      'In total 50 3 47 0',
    ]);
    await rowsOf(page, 'Ledger').toEqual([
      like(/ \+3 cart-7 settings:admin$/),
      like(/ transfer North shop \+20 /),
      like(/ transfer .* -20 /),
      like(/ \+50 /),
    ]);
    await page.evaluate('location.hash = "sku"');
    await textOf(page, 'h1').toEqual(['No such SKU']);
  });

  it('schedules a flash sale, watches it sell, and ends it', async () => {
    const page = await shop.openAsAdmin('#new-sale', { timezoneId: 'Asia/Tokyo' });
    await page.getByLabel('Name').fill('Cup rush');
    await page.getByLabel('Ends').fill('2099-01-01T09:00');
    await page.getByLabel('SKU', { exact: true }).fill('CUP-4');
    await textOf(page, '.sale-line .note').toEqual(['Cup 4 · White · $14.00']);
    await page.getByLabel('Sale price').fill('4.999');
    await page.getByLabel('Quota').fill('3');
    await button(page, 'Schedule').click();
    await textOf(page, '[role=alert]').toEqual([like(/decimal/)]);
    await page.getByLabel('Sale price').fill('4.99');
    await page.keyboard.press('Enter');
    await rowsOf(page, 'Items').toEqual(['Cup 4 · White CUP-4 $4.99 $14.00 – 3 0 0 3']);

    const flashSaleId = Number(page.url().split('/').at(-1));
    const { body } = await shop.admin.get(`/flash-sales/${flashSaleId}`);
    expect(body.endsAt).toBe('2099-01-01T00:00:00.000Z');
    const order = (quantity: number) => ({ items: [{ sku: 'CUP-4', quantity, flashSaleId }] });
    await shop.create('/stock/deductions', order(2));
    await shop.create('/stock/reservations', order(1));
    await rowsOf(page, 'Items').toEqual(['Cup 4 · White CUP-4 $4.99 $14.00 – 3 2 1 0 Sold out']);

    await button(page, 'End now').click();
    await button(page, 'End the sale').click();
    await textOf(page, '.heading .badge').toEqual(['Ended']);
  });

  it('uploads a file, reads its dry run, applies it, and downloads the export', async () => {
    const priceOfCup = async () =>
      (await shop.admin.get('/products?sku=CUP-20')).body.items[0].variants[0].price;
    const page = await shop.openAsAdmin('#files', PHONE);
    await checkFile(page, 'sku,price\nCUP-20,cheap\n');
    await rowsOf(page, '1 error').toEqual([like(/^2 .*cheap/)]);

    await checkFile(page, 'sku,price\nCUP-20,31.50\n');
    await rowsOf(page, '1 change').toEqual([like(/^2 update .*CUP-20 price 30.00 31.50$/)]);
    const top = async () => (await button(page, 'Apply').boundingBox())!.y;
    await expect.poll(top, PATIENCE).toBeLessThan(PHONE.viewport.height);
    expect(await priceOfCup()).toBe('30.00');
    await button(page, 'Apply').click();
    await button(page, 'Import the file').click();
    await textOf(page, '.report [role=status]').toEqual([like(/^Imported 0 created, 1 updated/)]);
    expect(await priceOfCup()).toBe('31.50');

    for (const kind of ['products', 'categories', 'stock']) {
      const downloading = page.waitForEvent('download');
      await button(page, `Download ${kind}.csv`).click();
      const saved = await readFile(await (await downloading).path(), 'utf8');
      expect(saved).toBe((await shop.admin.get(`/exports/${kind}`)).text);
    }
  });
}
