import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { button, like, link, PHONE, textOf, widthOf } from './browser.js';
import type { ConsoleShop } from './shop.js';

const CARDS = '.product-card h2';

const searchBox = (page: Page) => page.getByRole('combobox', { name: 'Search products' });
const category = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Categories' }).getByText(name, { exact: true });

export function storefront(shop: ConsoleShop) {
  it('finds a product without a category by its name or SKU, with the keyboard alone', async () => {
    const page = await shop.open();
    await textOf(page, CARDS).toHaveLength(24);
    // Past the skip link and the logo.
    for (let n = 0; n < 3; n++) await page.keyboard.press('Tab');
    await page.keyboard.type('ocean bl');
    await textOf(page, '[role=option]').toEqual(['Ocean Blue Shirt $50.00']);
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await textOf(page, 'main:focus h1').toEqual(['Ocean Blue Shirt']);

    await searchBox(page).fill('obs-7741');
    await page.keyboard.press('Enter');
    await textOf(page, `h1, ${CARDS}`).toEqual(['“obs-7741”', 'Ocean Blue Shirt']);

    await searchBox(page).fill('framset');
    await page.keyboard.press('Enter');
    await textOf(page, '.results-notes p').toEqual(['Showing results for frameset']);
    await textOf(page, '.level li').toEqual(['Parts 1']);
  });

  it('filters, sorts and pages, and is at the same place after a reload, back or a link', async () => {
    const page = await shop.open();
    await category(page, 'Cups').click();
    await textOf(page, 'details:has-text("Vendor") label').toEqual(['Wheel 17', 'Kiln 9']);
    await page.getByLabel('Sort by').selectOption('Highest price');
    await link(page, 'Next').click();
    await textOf(page, CARDS).toEqual(['Cup 1', 'Cup 0']);

    await page.getByLabel('Kiln').press('Space');
    await textOf(page, 'label:has(:focus)').toEqual(['Kiln 9']);
    await page.getByLabel('In stock').check();
    await page.getByLabel('Lowest price').fill('11');
    await page.keyboard.press('Enter');
    await textOf(page, CARDS).toEqual(['Cup 9', 'Cup 6', 'Cup 3']);
    await page.locator('summary', { hasText: 'Color' }).click();
    await textOf(page, 'details:has-text("Color") label').toEqual(['Blue 2', 'White 1']);
    await page.getByRole('checkbox', { name: 'Blue' }).check();

    const place = ['Cups', 'Cup 9', 'Cup 3'];
    await textOf(page, `h1, ${CARDS}`).toEqual(place);
    await page.reload();
    await textOf(page, `h1, ${CARDS}`).toEqual(place);
    await textOf(await shop.open(new URL(page.url()).hash), `h1, ${CARDS}`).toEqual(place);
    await link(page, 'Cup 9').click();
    await textOf(page, '.offer-price').toEqual(['$19.00 In stock']);
    await page.goBack();
    await textOf(page, `h1, ${CARDS}`).toEqual(place);
    await link(page, 'Remove Color: Blue').click();
    await textOf(page, CARDS).toHaveLength(3);
  });

  it('shows a price with the decimals that are stored', async () => {
    const page = await shop.open('#shop?q=dinar&sort=price');
    await textOf(page, '.product-card .price').toEqual(['IQD 0.250', 'RSD 199.99']);
  });

  it('fits 86 roots on a phone, and opens a category on the fourth level', async () => {
    const page = await shop.open('', PHONE);
    await page.locator('.filters-toggle').click();
    await textOf(page, '.level li').toHaveLength(12);
    await button(page, 'Show all 86').click();
    await textOf(page, '.level li').toHaveLength(86);
    expect(await widthOf(page)).toBe(PHONE.viewport.width);

    for (const name of ['Parts', 'Frames', 'Steel', 'Track']) await category(page, name).click();
    await textOf(page, `.breadcrumbs a, h1, ${CARDS}`).toEqual([
      ...['All products', 'Parts', 'Frames', 'Steel', 'Track'],
      'Fixed Gear Frameset',
    ]);
  });

  it('shows the open category, however far down a long list it is', async () => {
    const page = await shop.open('#shop?categoryId=80');
    await textOf(page, 'h1, .level [aria-current=true]').toEqual(['Aisle 75', 'Aisle 75']);
    await textOf(page, '.level li').toHaveLength(13);
  });

  it('follows a rename, a sell-out and a hidden category', async () => {
    const id = await shop.create('/categories', { name: 'Bells', parentId: 6 });
    const variants = [{ sku: 'BELL', price: '8' }];
    await shop.create('/products', { name: 'Bell', categoryIds: [id], variants });
    await shop.create('/stock/counts', { items: [{ sku: 'BELL', onHand: 1 }] });
    const page = await shop.open(`#shop?categoryId=${id}`);
    await textOf(page, 'h1, .product-card').toEqual(['Bells', 'Bell $8.00']);

    await shop.admin.patch(`/categories/${id}`).send({ name: 'Horns' }).expect(200);
    await shop.create('/stock/deductions', { items: [{ sku: 'BELL', quantity: 1 }] });
    await textOf(page, 'h1, .product-card').toEqual(['Horns', 'Bell $8.00 Sold out']);

    await shop.admin.patch(`/categories/${id}`).send({ visible: false }).expect(200);
    await textOf(page, 'h1, .product-card, .empty').toEqual(['No such category', like('hidden')]);
    expect(await category(page, 'Horns').count()).toBe(0);
  });

  it('explains a link that leads nowhere', async () => {
    const page = await shop.open('#product/999999');
    await textOf(page, 'h1').toEqual(['No such product']);
    for (const [place, said] of [
      ['#constructor', 'no such screen'],
      ['#sale/999999', 'No such sale'],
      ['#shop?sort=cheapest', 'sort: '],
    ] as const) {
      await page.goto(`${shop.cluster.url}/${place}`);
      await textOf(page, 'main').toEqual([like(said)]);
    }
  });
}
