import { SETTINGS, type Settings } from '../../../src/platform/config/settings.js';
import type { Shop } from '../../support/shop.js';
import { retryOn503 } from '../../support/steps.js';
import type { Operation } from './contract.js';
import type { Parts } from './http.js';

let serial = 0;
const unique = (stem: string) => `${stem}-${++serial}`;
const keyed = (body: object) => ({ headers: { 'idempotency-key': unique('key') }, body });
const csv = (...lines: string[]) => ({
  headers: { 'content-type': 'text/csv' },
  body: Buffer.from(lines.join('\n')),
});

/** Lets the shop's webhooks call the shop itself and nothing else, and returns such a URL. */
export function allowOwnUrl({ app, url }: Shop) {
  app.get<Settings>(SETTINGS).WEBHOOK_HOSTS = [new URL(url).host];
  return `${url}/no-receiver`;
}

/** Fills a shop, and returns a maker of requests that succeed on it: a new one on each call. */
export async function prepareSamples(shop: Shop) {
  const { admin } = shop;
  async function create(path: string, { body, headers = {} }: Parts) {
    const answer = await retryOn503(() => admin.post(path).set(headers).send(body!));
    if (answer.status !== 201) throw new Error(`POST ${path}: ${answer.text}`);
    return answer.body.id as number;
  }

  const newUser = () => ({ body: { username: unique('ada'), email: `${unique('a')}@b.example` } });
  const newToken = () => ({ body: { name: unique('erp'), scopes: ['stock:read'] } });
  const newCategory = (parentId?: number) => ({ body: { name: unique('Tea'), parentId } });
  const newProduct = (sku = unique('SKU')) => ({
    body: {
      name: unique('Sencha'),
      description: '<p>Green</p>',
      vendor: 'Uji',
      tags: ['green'],
      categoryIds: [leaf],
      images: [{ url: '/sencha.png', alt: 'Leaves' }],
      attributes: { Origin: ['Japan'] },
      variants: [{ sku, price: '9.5', compareAtPrice: '12', options: { Size: '100 g' } }],
    },
  });
  const root = await create('/categories', newCategory());
  const leaf = await create(
    '/categories',
    newCategory(await create('/categories', newCategory(root))),
  );
  // A mutated request may change or delete product 1, so no sample relies on it.
  await create('/products', newProduct());
  const [sku, counted, dropped] = ['tea / 100 g', 'counted', 'dropped'];
  const [product, edited, user, moved] = await Promise.all([
    create('/products', newProduct(sku)),
    create('/products', newProduct()),
    create('/users', newUser()),
    create('/categories', newCategory()),
    create('/products', newProduct(counted)),
    create('/products', newProduct(dropped)),
  ]);
  await create(
    '/stock/counts',
    keyed({ items: [sku, dropped].map((sku) => ({ sku, onHand: 1_000_000 })) }),
  );
  const items = [{ sku, quantity: 1 }];
  const order = () => keyed({ items, reference: 'order-1' });

  const newSale = (sku: string) => ({
    body: {
      name: unique('Drop'),
      startsAt: new Date(Date.UTC(2200, 0, ++serial)).toISOString(),
      endsAt: new Date(Date.UTC(2200, 0, serial, 1)).toISOString(),
      items: [{ sku, price: '5', quota: 10, perCustomer: 2 }],
    },
  });
  // A mutated request may stretch a sale over the others' days, so each use has a SKU of its own.
  const saleSkus = ['first', 'read', 'created', 'changed', 'deleted'];
  const variants = saleSkus.map((sku) => ({ sku, price: '9' }));
  await create('/products', { body: { name: 'On sale', variants } });
  await create('/flash-sales', newSale('first'));
  const [sale, changedSale] = await Promise.all([
    create('/flash-sales', newSale('read')),
    create('/flash-sales', newSale('changed')),
  ]);
  const drop = { ...newSale(dropped).body, startsAt: 'now' };
  const flashSaleId = await create('/flash-sales', {
    body: { ...drop, items: [{ sku: dropped, price: '5', quota: 1_000_000, perCustomer: 2 }] },
  });
  const saleOrder = () =>
    keyed({
      items: [{ sku: dropped, quantity: 1, flashSaleId }, ...items],
      customer: unique('buyer'),
      locations: ['default'],
    });

  const newLocation = () => ({ body: { code: unique('depot'), name: 'Depot' } });
  const location = async () =>
    (await admin.post('/stock/locations').send(newLocation().body).expect(201)).body.code;
  const [depot, renamed] = [await location(), await location()];
  /** Mutated requests leave locations behind, and a shop may have only so many. */
  async function makeRoomForLocation() {
    const [{ last }] = await shop.sql(
      'SELECT MAX(priority) AS last FROM stock_location WHERE priority < 9999',
    );
    await shop.sql(
      "DELETE FROM stock_location WHERE code NOT IN ('default', ?, ?) AND priority < ?",
      [depot, renamed, last - 40],
    );
  }
  const one = () => keyed({ items });
  async function ofOrder(awaitsShipment: boolean) {
    const id = await create('/stock/deductions', keyed({ ...order().body, awaitsShipment }));
    return { path: { id }, ...one() };
  }

  const newWebhook = { body: { url: allowOwnUrl(shop), types: ['catalog.reset'] } };
  const webhook = await create('/admin/webhooks', newWebhook);
  /** Mutated requests leave webhooks behind, and a shop may have only so many. */
  async function withRoomForWebhook() {
    const [{ newest }] = await shop.sql('SELECT MAX(id) AS newest FROM webhook');
    await shop.sql('DELETE FROM webhook WHERE id > ? AND id < ?', [webhook, newest - 20]);
    return newWebhook;
  }

  const at = (id: number, body?: object) => ({ path: { id }, body });
  const held = async (body?: object) => at(await create('/stock/reservations', order()), body);
  const samples: Record<string, () => Parts | Promise<Parts>> = {
    'GET /categories/{id}': () => at(leaf),
    'GET /admin/categories/{id}': () => at(leaf),
    'POST /categories': () => newCategory(root),
    'PATCH /categories/{id}': () => at(moved, newCategory(root).body),
    'DELETE /categories/{id}': async () => at(await create('/categories', newCategory())),
    'GET /products/{id}': () => at(product),
    'GET /admin/products/{id}': () => at(product),
    'POST /products': () => newProduct(),
    'PATCH /products/{id}': () => at(edited, newProduct().body),
    'DELETE /products/{id}': async () => at(await create('/products', newProduct())),
    'PATCH /variants': () => ({ body: { items: [{ sku: counted, price: `${++serial}` }] } }),
    'GET /flash-sales/{id}': () => at(sale),
    'GET /admin/flash-sales/{id}': () => at(sale),
    'POST /flash-sales': () => newSale('created'),
    'PATCH /flash-sales/{id}': () => at(changedSale, newSale('changed').body),
    'DELETE /flash-sales/{id}': async () => at(await create('/flash-sales', newSale('deleted'))),
    'GET /search': () => ({ query: { q: 'sencha', facets: 'all', 'option.Size': '100 g' } }),
    'GET /availability': () => ({ query: { sku: [sku, counted] } }),
    'POST /imports/categories': () =>
      csv('id,name,parent_id', `${5000 + ++serial},${unique('Cups')},`),
    'POST /imports/products': () =>
      csv(
        'slug,name,tags,categories,currency,images,sku,price,weight_grams,quantity,option1_name,option1_value',
        `${unique('cup')},Cup,clay,Cups > Small,USD,/cup.png,${unique('CUP')},4.00,90,3,Size,S`,
      ),
    'POST /imports/stock': () => csv('sku,quantity,location', `${counted},5,default`),
    'GET /users/{id}': () => at(user),
    'POST /users': newUser,
    'PATCH /users/{id}': () => at(user, newUser().body),
    'DELETE /users/{id}': async () => at(await create('/users', newUser())),
    'GET /stock/items/{sku}': () => ({ path: { sku } }),
    'POST /stock/counts': () => keyed({ items: [{ sku: counted, onHand: 5 }] }),
    'POST /stock/adjustments': () =>
      keyed({ items: [{ sku: counted, delta: 2 }], reason: 'found' }),
    'POST /stock/deductions': saleOrder,
    'POST /stock/reservations': saleOrder,
    'GET /stock/reservations/{id}': () => held(),
    'POST /stock/reservations/{id}/confirm': () => held(one().body),
    'POST /stock/reservations/{id}/release': () => held(),
    'POST /stock/reservations/{id}/extend': () => held({ ttlSeconds: 60 }),
    'PATCH /stock/reservations/{id}': async () => ({ ...(await held()), ...one() }),
    'GET /stock/orders/{id}': async () => ({ path: (await ofOrder(true)).path }),
    'POST /stock/orders/{id}/shipments': () => ofOrder(true),
    'POST /stock/orders/{id}/cancellations': () => ofOrder(true),
    'POST /stock/orders/{id}/returns': () => ofOrder(false),
    'POST /stock/transfers': () => keyed({ ...one().body, from: 'default', to: depot }),
    'POST /stock/locations': () => makeRoomForLocation().then(newLocation),
    'GET /stock/locations/{code}': () => ({ path: { code: depot } }),
    'PATCH /stock/locations/{code}': () => ({ path: { code: renamed }, body: { name: 'Barn' } }),
    'DELETE /stock/locations/{code}': async () => ({
      path: { code: await makeRoomForLocation().then(location) },
    }),
    'POST /admin/tokens': newToken,
    'DELETE /admin/tokens/{id}': async () => at(await create('/admin/tokens', newToken())),
    'POST /admin/webhooks': withRoomForWebhook,
    'GET /admin/webhooks/{id}': () => at(webhook),
    'PATCH /admin/webhooks/{id}': () => at(webhook, { ...newWebhook.body, status: 'paused' }),
    'POST /admin/webhooks/{id}/rotate-secret': () => at(webhook, { overlapSeconds: 60 }),
    'DELETE /admin/webhooks/{id}': async () =>
      at(await create('/admin/webhooks', await withRoomForWebhook())),
    'POST /admin/cache/invalidate': () => ({ body: { tags: ['product:1'] } }),
  };
  // A new route that needs more than its bare path fails the contract test until it is listed here.
  return async ({ name }: Operation): Promise<Parts> => (await samples[name]?.()) ?? {};
}
