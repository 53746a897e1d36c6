import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { inProject, run, tempFolder } from '../../scripts/harness/index.js';
import { useShop } from '../support/shop.js';

/** If the generated types were `any`, each of these comments would itself be an error. */
const MISTAKES = `
  import createClient from 'openapi-fetch';
  import type { paths } from './shop.js';

  const shop = createClient<paths>();
  const params = { header: { 'Idempotency-Key': 'key' } };
  const items = [{ sku: 'MUG-BLUE', quantity: 1 }];
  const { data } = await shop.POST('/stock/reservations', { params, body: { items } });
  // @ts-expect-error
  data?.state;
  // @ts-expect-error
  shop.POST('/stock/reservation', { params, body: { items } });
  // @ts-expect-error
  shop.POST('/stock/reservations', { body: { items } });
  // @ts-expect-error
  shop.POST('/stock/reservations', { params, body: { items: [{ sku: 'A', quantity: '1' }] } });

  // What has a default may be left out.
  shop.POST('/products', { body: { name: 'Kite', variants: [{ sku: 'KITE', price: '5' }] } });
  shop.GET('/search', { params: { query: { q: 'mug' } } });`;

const shop = useShop('sqlite', { SEED_DEMO: 'true' });

test('the typed client in docs/integrations.md refuses mistakes, and makes a checkout', async () => {
  const folder = tempFolder('client');
  onTestFinished(() => folder.remove());
  const page = readFileSync(inProject('docs/integrations.md'), 'utf8');
  writeFileSync(join(folder.path, 'checkout.mts'), /```ts\n(.*?)```/s.exec(page)![1]);
  writeFileSync(join(folder.path, 'mistakes.mts'), MISTAKES);
  symlinkSync(inProject('node_modules'), join(folder.path, 'node_modules'));
  const { body } = await shop.admin
    .post('/admin/tokens')
    .send({ name: 'checkout', scopes: ['stock:sell'] })
    .expect(201);
  const PATH = `${inProject('node_modules/.bin')}:${process.env.PATH}`;
  const env = { PATH, SHOP: shop.url, TOKEN: body.token };
  const sh = (command: string) => run('sh', ['-ec', command], { cwd: folder.path, env });
  const level = async () => (await shop.admin.get('/stock/items/MUG-BLUE').expect(200)).body;
  const { onHand } = await level();

  await sh(/`npx (openapi-typescript .*?)`/.exec(page)![1]);
  await sh('tsc --strict --skipLibCheck --module nodenext --types node *.mts');

  expect(await sh('node checkout.mjs')).toBe('confirmed\n');
  expect(await level()).toMatchObject({ onHand: onHand - 2, reserved: 0 });
});
