import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { freePort, inProject, startProcess } from '../../scripts/harness/index.js';
import { startReceiver, startReplica } from '../../scripts/harness/index.js';
import { clientOf } from '../support/shop.js';
import { eventually } from '../webhooks/support.js';
import { runAsWritten } from './support.js';

test('the examples in docs/integrations.md work as written', async () => {
  const replica = await startReplica({ WEBHOOK_HOSTS: '127.0.0.1' }, { args: ['--demo'] });
  onTestFinished(async () => void (await replica.stop()));
  const cdn = await startReceiver();
  onTestFinished(() => cdn.stop());
  const inFolder = (name: string) => join(replica.folder, name);
  const admin = clientOf(replica.url, readFileSync(inFolder('data/admin-token'), 'utf8').trim());
  const port = String(await freePort());
  const page = readFileSync(inProject('docs/integrations.md'), 'utf8').replaceAll('4000', port);
  const blocks = (language: string) =>
    Array.from(
      page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs')),
      ([, code]) => code,
    );

  // The ERP sync, and the webhook's creation.
  const commands = `${blocks('sh').join('')}echo "\n$TOKEN $WEBHOOK_SECRET $id"`;
  const printed = (await runAsWritten(commands, replica)).trim().split('\n').at(-1)!;
  const [TOKEN, WEBHOOK_SECRET, jug] = printed.split(' ');

  for (const code of blocks('js')) writeFileSync(inFolder(/^\/\/ (\S+)/.exec(code)![1]), code);
  symlinkSync(inProject('node_modules'), inFolder('node_modules'));
  const env = { SHOP: replica.url, TOKEN, WEBHOOK_SECRET, CDN_PURGE_URL: cdn.url };
  const [mirror, receiver] = ['mirror.mjs', 'receiver.mjs'].map((file) => {
    const child = startProcess(process.execPath, [file], { cwd: replica.folder, env });
    onTestFinished(async () => void (await child.kill()));
    return child;
  });
  async function expectMirrorToAgree() {
    const { items } = (await admin.get('/admin/products?limit=200').expect(200)).body;
    const products = Object.fromEntries(items.map((product: any) => [product.id, product]));
    await eventually(() =>
      expect(JSON.parse(readFileSync(inFolder('mirror.json'), 'utf8')).products).toEqual(products),
    );
  }
  await expectMirrorToAgree();
  await receiver.waitForOutput(/Listening/);

  const kite = { name: 'Kite', variants: [{ sku: 'KITE', price: '5' }] };
  const { id } = (await admin.post('/products').send(kite).expect(201)).body;
  await admin.patch('/products/1').send({ name: 'Renamed' }).expect(200);
  await admin.delete(`/products/${jug}`).expect(204);
  await expectMirrorToAgree();
  expect(mirror.output()).toBe('');

  const purged = () => cdn.requests.map(({ body }) => JSON.parse(body).paths[0]);
  await eventually(() => expect(purged()).toEqual([id, 1, jug].map((each) => `/products/${each}`)));
  const body = JSON.stringify({ type: 'catalog.reset', data: {} });
  const unsigned = await fetch(`http://127.0.0.1:${port}/`, { method: 'POST', body });
  expect([unsigned.status, purged().length]).toEqual([401, 3]);
});
