import pLimit from 'p-limit';
import { expect, test } from 'vitest';
import { readContract } from '../ops/support/contract.js';
import { send } from '../ops/support/http.js';
import { prepareSamples } from '../ops/support/samples.js';
import { describeShop } from '../support/shop.js';
import { issue } from './support.js';

const RESERVATION_READS = [
  'GET /stock/reservations',
  'GET /stock/reservations/{id}',
  'GET /stock/orders/{id}',
];
const LOCATION_READS = ['GET /stock/locations', 'GET /stock/locations/{code}'];

/** What each scope must open, besides `GET /token`. A route that is not here is for `admin` alone. */
const OPENS: Record<string, string[]> = {
  'catalog:read': [
    'GET /admin/categories',
    'GET /admin/categories/{id}',
    'GET /admin/flash-sales',
    'GET /admin/flash-sales/{id}',
    'GET /admin/products',
    'GET /admin/products/{id}',
    'GET /exports/categories',
    'GET /exports/products',
    'GET /exports/stock',
  ],
  'catalog:write': [
    'POST /categories',
    'PATCH /categories/{id}',
    'DELETE /categories/{id}',
    'POST /products',
    'PATCH /products/{id}',
    'DELETE /products/{id}',
    'PATCH /variants',
    'POST /flash-sales',
    'PATCH /flash-sales/{id}',
    'DELETE /flash-sales/{id}',
    'POST /imports/categories',
    'POST /imports/products',
  ],
  'stock:read': [
    'GET /stock/items',
    'GET /stock/items/{sku}',
    'GET /stock/movements',
    ...LOCATION_READS,
    ...RESERVATION_READS,
  ],
  'stock:sell': [
    'POST /stock/deductions',
    'POST /stock/reservations',
    'POST /stock/reservations/{id}/confirm',
    'POST /stock/reservations/{id}/release',
    'POST /stock/reservations/{id}/extend',
    'PATCH /stock/reservations/{id}',
    'POST /stock/orders/{id}/shipments',
    'POST /stock/orders/{id}/cancellations',
    'POST /stock/orders/{id}/returns',
    ...RESERVATION_READS,
  ],
  'stock:manage': [
    'POST /imports/stock',
    'POST /stock/counts',
    'POST /stock/adjustments',
    'POST /stock/transfers',
    'POST /stock/locations',
    'PATCH /stock/locations/{code}',
    'DELETE /stock/locations/{code}',
    ...LOCATION_READS,
  ],
  'users:read': ['GET /users', 'GET /users/list', 'GET /users/{id}'],
  'users:write': ['POST /users', 'PATCH /users/{id}', 'DELETE /users/{id}'],
  'events:read': ['GET /events'],
  metrics: ['GET /metrics'],
  admin: [],
};

const mayUse = (scope: string, route: string) =>
  scope === 'admin' || route === 'GET /token' || OPENS[scope]!.includes(route);

describeShop('scopes', (shop) => {
  test('every route takes the tokens that have its scope, and refuses all others', async () => {
    const [contract, sample] = await Promise.all([readContract(shop.url), prepareSamples(shop)]);
    const named = await Promise.all(
      Object.keys(OPENS).map(async (scope) => ({ ...(await issue(shop, scope)), scopes: [scope] })),
    );
    const service = ['stock:read', 'stock:sell', 'stock:manage', 'users:read', 'events:read'];
    const callers = [
      ...named,
      { token: shop.env.SERVICE_TOKEN, scopes: service },
      { token: shop.env.METRICS_TOKEN, scopes: ['metrics'] },
    ];
    const guarded = contract.operations.filter(({ access }) => access !== 'public');
    expect(guarded.length).toBeGreaterThan(35);

    await pLimit(8).map(guarded, async (operation) => {
      const { name, spec } = operation;
      const refused = await sample(operation);
      for (const { token, scopes } of callers) {
        const isKeptOut = token === shop.env.SERVICE_TOKEN && name === 'POST /imports/stock';
        const may = !isKeptOut && scopes.some((scope) => mayUse(scope, name));
        const parts = may ? await sample(operation) : refused;
        const answer = await send(shop.url, operation, parts, token);
        const outcome = answer.status < 300 ? 'success' : answer.status;
        expect.soft(outcome, `${name} with ${scopes}: ${answer.text}`).toBe(may ? 'success' : 403);
        expect.soft(contract.faults(operation, answer)).toEqual([]);
      }
      const documented = new Set([...spec['x-scopes'], 'admin']);
      const expected = Object.keys(OPENS).filter((scope) => mayUse(scope, name));
      expect.soft(documented, name).toEqual(new Set(expected));
    });
  });

  test('a token has all of its scopes, and a refusal names the one that it lacks', async () => {
    const { client } = await issue(shop, 'users:read', 'catalog:read');
    await client.get('/users').expect(200);
    await client.get('/admin/products').expect(200);
    await client.get('/stock/items').expect(403, /needs the scope stock:read\./);
    await client.head('/stock/items').expect(403);
  });
});
