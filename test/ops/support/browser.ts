import { chromium, type Browser, type BrowserContextOptions } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { programPath } from '../../../scripts/harness/index.js';

/** Opens pages in Chromium. A test fails if its page throws, or asks for anything elsewhere. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: await programPath('chromium') });
  });
  afterAll(() => browser?.close());

  return async (url: string, options: BrowserContextOptions = {}) => {
    const page = await browser.newPage({ locale: 'en-US', ...options });
    const trouble: string[] = [];
    page.on('pageerror', (error) => trouble.push(error.message));
    page.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) trouble.push(message.text());
    });
    await page.route(
      ({ origin }) => origin !== new URL(url).origin,
      (route) => (trouble.push(`Asked for ${route.request().url()}`), route.abort()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(trouble).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}
