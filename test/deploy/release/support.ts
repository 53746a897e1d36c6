import { expect } from 'vitest';
import type { Process } from '../../../scripts/harness/index.js';

/** Our environment, which tells npm its registry, without this checkout's tools or a database. */
export function userEnv(settings: Record<string, string> = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(NODE_ENV|DATABASE_|REDIS_|REDLOCK_|BINLOG|DATA_DIR|HOST$)/.test(name),
  );
  const folders = process.env.PATH!.split(':').filter((each) => !each.includes('node_modules'));
  return { ...Object.fromEntries(inherited), PATH: folders.join(':'), ...settings };
}

export async function expectDemoMenu(shop: Process, port: string) {
  const url = `http://127.0.0.1:${port}`;
  await shop.waitUntil(async () => (await fetch(`${url}/health/ready`)).ok);
  expect(await (await fetch(`${url}/index/catalog.json`)).text()).toContain('catalog3List');
  // The pages are files beside the code, which a build or a package can leave out.
  const files = ['main.js', 'ui/base.css', 'demo/tent.svg', 'vendor/preact.js', 'vendor/htm.js'];
  for (const path of ['/', '/docs', ...files.map((file) => `/console/${file}`)]) {
    expect((await fetch(url + path)).status, path).toBe(200);
  }
}
