import { expect, it } from 'vitest';
import { button, like, link, textOf } from './browser.js';
import type { ConsoleShop } from './shop.js';

const TABS = '[aria-label=Screens] a';
const PUBLIC_TABS = ['Storefront', 'Flash sales', 'API docs'];

export function tokens(shop: ConsoleShop) {
  it('connects on Enter, does nothing on a second Enter, and is stored nowhere', async () => {
    const page = await shop.open('#cluster');
    const writes: string[] = [];
    page.on('request', (request) => request.method() !== 'GET' && writes.push(request.url()));
    await page.getByLabel('Token').fill('wrong');
    await page.keyboard.press('Enter');
    await textOf(page, '[role=alert]').toEqual(['The service does not know that token.']);

    await page.getByLabel('Token').fill(shop.cluster.adminToken);
    await page.keyboard.press('Enter');
    await page.keyboard.press('Enter');
    await textOf(page, '.replica').toHaveLength(2);
    await page.keyboard.press('Enter');
    await textOf(page, 'main:focus h1, dialog[open], [role=alert]').toEqual(['Replicas']);

    // The question opens on Cancel.
    await button(page, 'Send a burst').press('Enter');
    await textOf(page, 'dialog[open] :focus').toEqual(['Cancel']);
    await page.keyboard.press('Enter');
    await textOf(page, 'dialog[open]').toEqual([]);

    const kept = '[localStorage.length, sessionStorage.length, document.cookie, location.href]';
    expect(await page.evaluate(kept)).toEqual([0, 0, '', `${shop.cluster.url}/#cluster`]);
    await button(page, 'Disconnect').click();
    await textOf(page, 'h1, .replica').toEqual(['This needs a token']);
    expect(writes).toEqual([]);
  });

  it('opens what its scopes allow, until it is revoked', async () => {
    const scopes = ['catalog:read', 'stock:read'];
    const { id, token } = await shop.post('/admin/tokens', { name: 'auditor', scopes });
    const page = await shop.open('#sales');
    const refused: string[] = [];
    page.on('response', (response) => response.status() === 403 && refused.push(response.url()));
    await textOf(page, TABS).toEqual(PUBLIC_TABS);

    await shop.connect(page, token);
    await textOf(page, TABS).toEqual(PUBLIC_TABS.toSpliced(2, 0, 'Products', 'Stock', 'Files'));
    expect(await link(page, 'Schedule a sale').count()).toBe(0);
    await link(page, 'Files').click();
    await textOf(page, 'main h2').toEqual(['Export']);
    await link(page, 'Stock').click();
    await textOf(page, 'tbody tr').not.toEqual([]);

    await shop.admin.delete(`/admin/tokens/${id}`).expect(204);
    await textOf(page, 'main > [role=alert], tbody tr').toEqual([like('no longer valid')]);
    await textOf(page, TABS).toEqual(PUBLIC_TABS);

    await shop.connect(page, shop.cluster.serviceToken);
    await textOf(page, TABS).toEqual(PUBLIC_TABS.toSpliced(2, 0, 'Stock', 'Events'));
    expect(refused).toEqual([]);
  });
}
