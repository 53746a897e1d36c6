import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { clientOf, useShop } from '../support/shop.js';

const [OLD, NEW] = ['the-old-admin-token', 'the-new-admin-token'];
const ORIGIN = 'https://shop.example';
const shop = useShop('sqlite', {
  ADMIN_TOKEN: `${OLD}, ${NEW}`,
  REPLICA_ID: 'one',
  CORS_ORIGINS: ORIGIN,
});
const admin = () => clientOf(shop.url, NEW);
const postJson = (body: string | Buffer) =>
  admin()
    .post('/users')
    .type('json')
    .serialize((raw) => raw)
    .send(body);

test('a token opens its own routes, and both tokens of a rotation work', async () => {
  await shop.anyone.get('/users').expect(401).expect('WWW-Authenticate', 'Bearer');
  await clientOf(shop.url, 'not-any-of-our-tokens').get('/users').expect(401);
  await clientOf(shop.url, shop.env.METRICS_TOKEN).get('/users').expect(403);
  await shop.service.post('/users').expect(403, /needs the admin token/);
  for (const client of [shop.service, clientOf(shop.url, OLD), admin()]) {
    await client.get('/users').expect(200).expect('Cache-Control', 'private, no-store');
  }
  // By now the entry is a memory hit, which must not skip the check.
  await shop.anyone.get('/users').expect(401);
});

test('a missing token is refused before the body is looked at', () =>
  shop.anyone.post('/users').type('json').send('{').expect(401));

test.each<[string, string | Buffer, number, RegExp]>([
  ['broken JSON', '{"username": }', 400, /body: is not valid JSON/],
  ['bytes that are not UTF-8', Buffer.from('{"username":"\xe9"}', 'latin1'), 400, /utf-8/],
  ['no body', '', 400, /body: .*expected object/],
  ['a wrong type', '{"username":7,"email":"a@example.com"}', 400, /username: .*expected string/],
  ['a misspelt field', '{"username":"a","email":"a@example.com","nmae":1}', 400, /nmae/],
  ['NUL', '{"username":"a\\u0000","email":"a@example.com"}', 400, /username: .*NUL/],
  ['half a character', '{"username":"\\ud83e","email":"a@example.com"}', 400, /surrogate/],
  ['a long name', `{"username":"${'🦊'.repeat(256)}","email":"a@example.com"}`, 400, /255/],
  ['deep nesting', '['.repeat(200_000) + ']'.repeat(200_000), 400, /expected object/],
  ['too much', `"${'x'.repeat(1024 * 1024)}"`, 413, /1 MB/],
])('%s gets a problem that names the cause', async (_, body, status, detail) => {
  const answer = await postJson(body)
    .expect(status)
    .expect('Content-Type', /problem\+json/);
  expect(answer.body).toMatchObject({ status, detail: expect.stringMatching(detail) });
  expect(await shop.sql('SELECT * FROM user')).toEqual([]);
});

test('every refusal is a problem with a code, a replica and a request id, that no cache keeps', async () => {
  const refusals = {
    route_not_found: admin().post('/nowhere').type('text/csv').send('a,b'),
    invalid_request: admin().get('/users/%E0%A4%A'),
    unsupported_media_type: admin().post('/users').type('form').send('a=1'),
    product_not_found: shop.anyone.get('/products/1'),
    file_not_found: shop.anyone.get('/console/nothing.js'),
    method_not_allowed: shop.anyone.put('/products/1'),
    unauthorized: shop.anyone.get('/users'),
  };
  for (const [code, request] of Object.entries(refusals)) {
    const answer = await request.expect('X-Replica', 'one').expect('X-Request-Id', /./);
    expect(answer.body.code).toBe(code);
    expect(answer.headers['cache-control'], code).toContain('no-store');
  }
});

test('so is the answer to what is not HTTP, or has too long a URL', async () => {
  const socket = connect(Number(new URL(shop.url).port), '127.0.0.1').end('NONSENSE\r\n\r\n');
  expect(await text(socket)).toMatch(/^HTTP\/1.1 400 .*problem\+json.*invalid_request/s);
  await shop.anyone
    .get(`/users?${'x'.repeat(70_000)}`)
    .expect(431, /64 KB/)
    .expect('Cache-Control', 'no-store')
    .expect('X-Replica', 'one')
    .expect('X-Request-Id', /./);
});

test("a caller's request id is kept only if it is harmless", async () => {
  const live = (id: string) => shop.anyone.get('/health/live').set('X-Request-Id', id);
  await live('order-17').expect('X-Request-Id', 'order-17');
  await live('"},{ <b>').expect('X-Request-Id', /^[0-9a-f-]{36}$/);
});

test('a wrong method is a 405 that names the right ones', async () => {
  await admin()
    .put('/products/7?x=1')
    .send({})
    .expect(405)
    .expect('Allow', 'GET, HEAD, PATCH, DELETE');
  await admin()
    .get('/stock/deductions')
    .expect(405, /takes POST/)
    .expect('Allow', 'POST');
  await shop.anyone.post('/health/live').type('text/csv').send('a,b').expect(405);
  await admin().put('/products/7/nothing').expect(404);
  await shop.anyone.get('/docs/nothing.js').expect(404);
});

test('a page on an allowed origin may ask first, and read the headers of a refusal', async () => {
  await shop.anyone
    .options('/stock/deductions')
    .set({ Origin: ORIGIN, 'Access-Control-Request-Method': 'POST' })
    .expect(204);
  for (const request of [shop.anyone.get('/users'), shop.anyone.put('/users')]) {
    await request
      .set('Origin', ORIGIN)
      .expect('Access-Control-Allow-Origin', ORIGIN)
      .expect('Access-Control-Expose-Headers', /(?=.*Retry-After)(?=.*Allow)(?=.*ETag)/);
  }
});
