import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { queryDatabase, type Replica } from '../../scripts/harness/index.js';
import { ask, type Request } from './support/client.js';
import { startDeployment, type Deployment } from './support/deployment.js';

vi.setConfig({ testTimeout: 120_000, hookTimeout: 600_000 });

const SOON = { timeout: 20_000, interval: 50 };

// The release makes every change here, and follows the binary log. It knows nothing of our index.
let shop: Deployment;
let release: Replica;
let current: Replica;

beforeAll(async () => {
  shop = await startDeployment('mysql');
  release = await shop.start('release');
  const metrics = async () => (await ask(release, { path: '/metrics' })).body;
  await vi.waitUntil(async () => /^\w+_following 1$/m.test(await metrics()), SOON);
  current = await shop.start('current');
});
afterAll(() => shop?.stop());

async function write(request: Request) {
  const { status, body } = await ask(release, request);
  expect(status, JSON.stringify(body)).toBeLessThan(300);
  return body;
}

async function namesAt(path: string) {
  const { body, headers } = await ask(current, { path });
  expect(headers['cache-status']).not.toContain('stale');
  return body.items.map(({ name }: { name: string }) => name);
}

async function expectNames(query: string, names: string[]) {
  for (const route of ['/search', '/products']) {
    expect(await namesAt(`${route}?${query}`)).toEqual(names);
  }
}

const builds = async () =>
  /^catalog_search_index_builds_total (\d+)$/m.exec(
    (await ask(current, { path: '/metrics' })).body,
  )![1];

it("our next search and list show each of the release's writes, with no rebuild", async () => {
  const root = await write({ path: '/categories', body: { name: 'Root' } });
  const child = await write({ path: '/categories', body: { name: 'Child', parentId: root.id } });
  const inRoot = `categoryId=${root.id}`;
  await expectNames(inRoot, []);
  const before = await builds();

  const variants = [{ sku: 'KITE', price: '5' }];
  const body = { name: 'Kite', categoryIds: [child.id], variants };
  const path = `/products/${(await write({ path: '/products', body })).id}`;
  await expectNames(inRoot, ['Kite']);
  await write({ method: 'PATCH', path, body: { name: 'Glider' } });
  await expectNames('q=glider', ['Glider']);
  await write({ method: 'PATCH', path: `/categories/${child.id}`, body: { visible: false } });
  await expectNames(inRoot, []);
  await write({ method: 'DELETE', path });
  await expectNames('q=glider', []);
  expect(await builds()).toBe(before);
});

it('and its import, its stock, and the SQL that it sees in the binary log', async () => {
  const rows = Array.from({ length: 300 }, (_, n) => `bolt-${n},Bolt ${n},BOLT-${n},1,0`);
  const file = ['Handle,Title,Variant SKU,Variant Price,Variant Inventory Qty', ...rows].join('\n');
  await write({ path: '/imports/products', body: file });
  await expectNames('q=bolt-299', ['Bolt 299']);

  const items = [{ sku: 'BOLT-7', onHand: 1 }];
  await write({ path: '/stock/counts', key: 'count', body: { items } });
  await expect.poll(() => namesAt('/search?inStock=true'), SOON).toEqual(['Bolt 7']);

  const insert = "INSERT INTO product (id, name) VALUES (1, 'Returned')";
  await queryDatabase(shop.servers!.databaseUrl, insert);
  await expect.poll(() => namesAt('/products?q=returned'), SOON).toEqual(['Returned']);
});
