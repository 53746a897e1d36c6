import { createHash, randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { CacheService } from '../../src/cache/index.js';
import { apiOf, tally, times } from '../deploy/support.js';
import { logged } from '../platform/support.js';
import { describeShop } from '../support/shop.js';
import { eventually } from '../support/steps.js';
import { issue, statusOn } from './support.js';

describeShop('named tokens', (shop) => {
  const create = (name: unknown, scopes: unknown = ['metrics']) =>
    shop.admin.post('/admin/tokens').send({ name, scopes });

  test('the secret is shown once and stored hashed, and works until it is revoked', async () => {
    const { body } = await create('ERP sync', ['stock:read', 'metrics', 'metrics']).expect(201);
    const { token, ...listed } = body;
    expect(listed).toMatchObject({ name: 'ERP sync', scopes: ['stock:read', 'metrics'] });
    expect((await shop.admin.get('/admin/tokens')).body.items).toEqual([listed]);
    const rows = await shop.sql('SELECT * FROM api_token');
    expect(rows[0].digest).toBe(createHash('sha256').update(token).digest('hex'));
    expect(JSON.stringify(rows)).not.toContain(token.slice(4));

    expect(await statusOn(shop, token)).toBe(200);
    expect(await statusOn(shop, rows[0].digest)).toBe(401);
    await shop.admin.delete(`/admin/tokens/${body.id}`).expect(204);
    expect(await statusOn(shop, token)).toBe(401);
    await shop.admin.delete(`/admin/tokens/${body.id}`).expect(404, /token_not_found/);

    // The name is free again, and the old secret does not come back with it.
    await create('ERP sync').expect(201);
    expect(await statusOn(shop, token)).toBe(401);
  });

  test('a token can ask for its own name and scopes', async () => {
    const { name, client } = await issue(shop, 'events:read');
    await client.get('/token').expect(200, { name, scopes: ['events:read'] });
    await shop.admin.get('/token').expect(200, { name: 'settings:admin', scopes: ['admin'] });
    await shop.service.get('/token').expect(200, /"settings:service"/);
  });

  test('of several that ask for one name at once, in any letter case, one gets it', async () => {
    const answers = await times(6, async (n) => create(n % 2 ? 'cdn' : 'CDN'));
    expect(tally(answers.map(({ body }) => body.code ?? 'ok'))).toEqual({ ok: 1, name_taken: 5 });
  });

  test('bad names, scopes and query parameters are refused, each by name', async () => {
    const posing = ['settings:admin', ' Settings:x', 'SYSTEM', 'null', '\u0455ettings:admin'];
    for (const name of [...posing, '', ' ', 'a\nb', 'a"b', '\u001b[0m', 'a'.repeat(65), 7]) {
      await create(name).expect(400, /"field":"name"/);
    }
    for (const scopes of [[], ['stock'], 'admin', null]) {
      await create('fine', scopes).expect(400, /"field":"scopes/);
    }
    await shop.admin.get('/admin/tokens?limt=1').expect(400, /limt/);
    await shop.admin.delete('/admin/tokens/1?force=1').expect(400, /force/);
  });

  test('the log says who wrote what, and has no line for a sale and no secret', async () => {
    const [lines, warnings, errors] = [logged('log'), logged('warn'), logged('error')];
    const erp = await issue(shop, 'catalog:write', 'stock:manage', 'stock:sell');
    const api = apiOf(shop.url, erp.token);
    const { id } = await api.create('/products', {
      name: 'Kite',
      variants: [{ sku: 'KITE', price: '5' }],
    });
    const count = { items: [{ sku: 'KITE', onHand: 5 }] };
    await apiOf(shop.url, shop.env.SERVICE_TOKEN!).create('/stock/counts', count);
    await api.create('/stock/counts', count);
    expect((await api.order('KITE')).status).toBe(201);
    await erp.client.patch(`/products/${id}`).send({ vendor: 'Acme' }).expect(200);
    await erp.client.delete('/users/7').expect(403);

    const line = (route: string, status: number, actor: string, written?: number) =>
      expect.stringMatching(`'${route}',[^]*${status},[^]*'${actor}',\\s+id: ${written}\\b`);
    await eventually(() => lines('requestId')).toEqual([
      line('POST /admin/tokens', 201, 'settings:admin', erp.id),
      line('POST /products', 201, erp.name, id),
      line('POST /stock/counts', 201, erp.name),
      line('PATCH /products/:id', 200, erp.name, id),
      line('DELETE /users/:id', 403, erp.name, 7),
    ]);
    expect([lines, warnings, errors].flatMap((find) => find(erp.token))).toEqual([]);
  });

  test('creators that race for the last places never pass 1,000 tokens', async () => {
    onTestFinished(async () => {
      await shop.sql('DELETE FROM api_token');
      await shop.app.get(CacheService).invalidate(['api_token']);
    });
    const [{ n }] = await shop.sql('SELECT COUNT(*) AS n FROM api_token');
    const rows = Array.from({ length: 999 - n }, (_, i) => `('t${i}','t${i}','metrics','${i}',0)`);
    await shop.sql(
      `INSERT INTO api_token (name, name_key, scopes, digest, created_at) VALUES ${rows}`,
    );
    const answers = await times(8, async () => create(randomUUID()));
    const codes = answers.map(({ body }) => body.code ?? 'ok');
    expect(tally(codes)).toEqual({ ok: 1, too_many_tokens: 7 });
    expect(await statusOn(shop, answers[codes.indexOf('ok')]!.body.token)).toBe(200);

    const first = (await shop.admin.get('/admin/tokens?limit=200')).body;
    const second = (await shop.admin.get(`/admin/tokens?cursor=${first.nextCursor}`)).body;
    expect([first.items.length, second.items.length]).toEqual([200, 50]);
    expect(second.items[0].id).toBeGreaterThan(first.items[199].id);
  });
});
