import { beforeAll, describe, expect, test } from 'vitest';
import { CacheCounters } from '../../src/cache/index.js';
import { describeShop, useShop } from '../support/shop.js';
import { times } from '../support/steps.js';

const MENU = '/index/catalog.json';

describeShop(
  'cached responses',
  (shop) => {
    const plain = () => shop.anyone.get(MENU).set('Accept-Encoding', 'identity');
    const invalidate = (body: object) => shop.admin.post('/admin/cache/invalidate').send(body);

    test('the menu is warm at start, and can be warmed again', async () => {
      await plain().expect('Cache-Status', /hit; detail=memory/);
      await invalidate({ all: true }).expect(200);
      const { body } = await shop.admin.post('/admin/cache/warm').expect(200);
      expect(body.loaded.menu).toBe(1);
      await plain().expect('Cache-Status', /hit; detail=memory/);
    });

    test('a miss, a hit and an early hit differ only in what they say of the cache', async () => {
      await invalidate({ tags: ['category'] }).expect(200);
      const answers = [];
      for (let n = 0; n < 5; n++) answers.push(await plain().set('X-Request-Id', 'same'));
      const statuses = answers.map(({ headers }) => headers['cache-status']);
      expect(statuses).toEqual([
        'catalog-service; fwd=miss; stored',
        ...Array(4).fill('catalog-service; hit; detail=memory'),
      ]);
      const rest = answers.map(({ headers, text }) => ({
        ...headers,
        text,
        date: 0,
        'cache-status': 0,
      }));
      expect(rest).toEqual(Array(5).fill(rest[0]));
      expect(rest[0]).toMatchObject({
        'cache-control': 'public, no-cache',
        vary: 'Accept-Encoding',
      });
    });

    test('gzip goes only to those who accept it', async () => {
      const { text } = await plain();
      const sent = async (accepted: string) => {
        const answer = await shop.anyone
          .get(MENU)
          .set('Accept-Encoding', accepted)
          .expect(200, text);
        return answer.headers['content-encoding'];
      };
      expect(await sent('br, gzip;q=0.8')).toBe('gzip');
      expect(await sent('gzip;q=0')).toBeUndefined();
      expect(await sent('br')).toBeUndefined();
    });

    test('an ETag gives 304, also weakened or in a list, until the menu changes', async () => {
      const { etag } = (await plain()).headers;
      for (const known of [etag, `W/${etag}`, `"other", W/${etag}`, '*']) {
        await plain().set('If-None-Match', known).expect(304, '').expect('ETag', etag);
        await shop.anyone.head(MENU).set('If-None-Match', known).expect(304);
      }
      await invalidate({ all: true });
      await plain().set('If-None-Match', etag).expect(304).expect('Cache-Status', /miss/);
      await shop.admin.post('/categories').send({ name: 'New' }).expect(201);
      await plain().set('If-None-Match', etag).expect(200);
    });

    test('invalidating a row or its table shows a direct change', async () => {
      for (const tag of ['product:1', 'product']) {
        await Promise.all(['/products/1', '/products'].map((url) => shop.anyone.get(url)));
        await shop.sql('UPDATE product SET name = ? WHERE id = 1', [tag]);
        expect((await shop.anyone.get('/products/1')).body.name).not.toBe(tag);
        await invalidate({ tags: [tag] }).expect(200);
        expect((await shop.anyone.get('/products/1')).body.name).toBe(tag);
        expect((await shop.anyone.get('/products')).body.items[0].name).toBe(tag);
      }
    });

    test('an invalidation that would void nothing is refused', async () => {
      await invalidate({ tags: ['prodcut'] }).expect(400, /prodcut is not one of .*product/);
      await invalidate({ tags: ['product:07'] }).expect(400);
      await invalidate({}).expect(400);
    });

    test('absent ids are turned away before any load, and a new product never is', async () => {
      const counters = shop.app.get(CacheCounters);
      const { loads } = counters;
      for (const id of times(200, (n) => 1000 + n))
        await shop.anyone.get(`/products/${id}`).expect(404);
      expect(counters.loads - loads).toBeLessThan(5);

      const product = { name: 'Kite', variants: [{ sku: 'KITE', price: '9' }] };
      const { body } = await shop.admin.post('/products').send(product).expect(201);
      await shop.anyone.get(`/products/${body.id}`).expect(200);
      await shop.sql("INSERT INTO product (id, name) VALUES (1000, 'By hand')");
      await invalidate({ tags: ['product'] });
      await shop.anyone.get('/products/1000').expect(200);
    });
  },
  { SEED_DEMO: 'true' },
);

describe('with CORS_ORIGINS', () => {
  const shop = useShop('sqlite', { CORS_ORIGINS: 'https://shop.example' });
  const from = (origin: string) => shop.anyone.get(MENU).set('Origin', origin).expect(200);
  beforeAll(() => shop.anyone.get(MENU));

  test('a hit is open to the listed origin and no other', async () => {
    await from('https://shop.example').expect(
      'Access-Control-Allow-Origin',
      'https://shop.example',
    );
    expect((await from('https://else.example')).headers).not.toHaveProperty(
      'access-control-allow-origin',
    );
    await shop.anyone.get(MENU).expect('Vary', /Accept-Encoding, Origin/);
  });
});
