import {
  type Browser,
  type BrowserContextOptions,
  chromium,
  type Locator,
  type Page,
} from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { LOOPBACK, programPath } from '../../../scripts/harness/index.js';

export const PATIENCE = { timeout: 20_000, interval: 100 };
export const PHONE = { viewport: { width: 360, height: 740 } };

const FEATURES_OFF = [
  // Chromium would draw its own toolbar for each new page, which is slow.
  'InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup',
  'SpareRendererForSitePerProcess',
  // This switch replaces Playwright's, which has these.
  'DestroyProfileOnBrowserClose,PaintHolding',
  'MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch',
];

export type OpenOptions = BrowserContextOptions & { alsoReaches?: string };

/** Opens pages in Chromium. A test fails if its page throws, logs, or asks for anything elsewhere. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    const args = [
      // Unlike intercepting requests, this leaves the browser's cache on.
      `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${LOOPBACK}`,
      `--disable-features=${FEATURES_OFF.join()}`,
      '--disable-gpu',
    ];
    browser = await chromium.launch({ executablePath: await programPath('chromium'), args });
  });
  afterAll(() => browser?.close());

  return async (url: string, { alsoReaches, ...options }: OpenOptions = {}) => {
    const page = await browser.newPage({ locale: 'en-US', timezoneId: 'UTC', ...options });
    page.setDefaultTimeout(PATIENCE.timeout);
    const trouble: string[] = [];
    page.on('pageerror', (error) => trouble.push(error.message));
    page.on('console', (message) => {
      // The browser logs each answer that is no success, and a test may want one.
      const isFault = ['warning', 'error'].includes(message.type());
      if (isFault && !message.text().startsWith('Failed to load')) trouble.push(message.text());
    });
    page.on('request', (request) => {
      const { origin } = new URL(request.url());
      if (![new URL(url).origin, alsoReaches].includes(origin)) trouble.push(request.url());
    });
    onTestFinished(async () => {
      await page.close();
      expect(trouble).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

const tidy = (text: string) => text.replace(/\s+/g, ' ').trim();

/** Waits for the visible text of each match. In a table's row, a space parts the cells. */
export const textOf = (scope: Page | Locator, selector: string) =>
  expect.poll(async () => (await scope.locator(selector).allInnerTexts()).map(tidy), PATIENCE);

export const like = (pattern: RegExp | string) => expect.stringMatching(pattern);

export const button = (scope: Page | Locator, name: string) =>
  scope.getByRole('button', { name, exact: true });

export const link = (scope: Page | Locator, name: string) =>
  scope.getByRole('link', { name, exact: true });

export const rowsOf = (page: Page, table: string) =>
  textOf(page, `table[aria-label="${table}"] tbody tr`);

export const widthOf = (page: Page) => page.evaluate('document.documentElement.scrollWidth');
