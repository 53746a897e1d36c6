import { expect, it } from 'vitest';
import { inShownOrder, readContract } from '../support/contract.js';
import { like, textOf } from './browser.js';
import type { ConsoleShop } from './shop.js';

export function apiBrowser(shop: ConsoleShop) {
  // Each example takes Swagger UI seconds, so openapi.test.ts sends the others, in the same order.
  it('says what its examples need, and creates and stocks one product with them', async () => {
    const page = await shop.open('docs');
    await textOf(page, '.info .description').toEqual([
      like(/data\/admin-token.*needs a new Idempotency-Key/),
    ]);
    const operations = inShownOrder(await readContract(shop.cluster.url));
    const shown = await page.locator('.opblock').evaluateAll((all) => all.map(({ id }) => id));
    expect(shown).toEqual(operations.map(({ spec }) => like(`-${spec.operationId}$`)));

    await page.locator('.btn.authorize').click();
    await page.locator('.auth-container input').fill(shop.cluster.adminToken);
    await page.keyboard.press('Enter');
    await page.locator('.btn-done').click();
    for (const id of ['postProducts', 'postStockCounts']) {
      const block = page.locator(`.opblock[id$="-${id}"]`);
      await block.locator('.opblock-summary-control').click();
      await block.locator('.execute').click();
      await textOf(block, '.live-responses-table .response .response-col_status').toEqual(['201']);
    }
    expect((await shop.admin.get('/stock/items/JUG-GREEN')).body.available).toBe(100);
  });
}
