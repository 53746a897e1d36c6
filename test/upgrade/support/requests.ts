import { Recorder, type Exchange, type Request } from './client.js';

// Only what the release offers, so that either version can be sent all of it.

type Replica = { url: string };

const BULK_SKUS = 120;

/** Uses every kind of write. `mark` sets its names and keys apart from those of another run. */
export async function fillShop(replica: Replica, mark: string): Promise<Exchange[]> {
  const shop = new Recorder(replica);
  await fillCatalog(shop, mark);
  await fillStock(shop, mark);
  await fillUsers(shop, mark);
  return shop.exchanges;
}

async function fillCatalog(shop: Recorder, mark: string) {
  const add = (path: string, body: object) => shop.expect(201, { path, body });
  const root = await add('/categories', { name: `茶 ${mark}`, sort: 2 });
  const child = await add('/categories', { name: 'Pots & "Cups"', parentId: root.id });
  await shop.expect(200, {
    path: '/imports/categories',
    body: `Garden ${mark} > Tools > Spades\nGarden ${mark} > Seeds\n`,
  });
  const hidden = await add('/categories', { name: 'Hidden', parentId: root.id, visible: false });

  const variants = [
    { sku: `${mark}-a`, price: '19.9', compareAtPrice: '25', options: { Size: 'S' } },
    { sku: `${mark}-B 🦊`, price: '21', barcode: '0012', image: '/b.jpg' },
    { sku: `${mark}-c`, price: '5', inventoryPolicy: 'continue' },
  ];
  const teapot = await add('/products', {
    name: `Théière ${mark}`,
    description: '<p>It’s 100% \\ "clay"</p>',
    vendor: 'Yixing',
    tags: ['tea', '龙井'],
    categoryIds: [child.id, hidden.id],
    images: [{ url: 'https://img.example/1.jpg', alt: 'Front' }],
    variants,
  });
  const plain = (sku: string) => ({ name: `Plain ${sku}`, variants: [{ sku, price: '300' }] });
  await add('/products', { ...plain(`${mark}-yen`), currency: 'JPY', published: false });
  const gone = await add('/products', plain(`${mark}-gone`));
  const rows = Array.from(
    { length: BULK_SKUS },
    (_, n) => `${mark}-${n},Seed ${n % 7},Garden ${mark} > Seeds,${mark}-${n},${1 + (n % 5)}.50,9`,
  );
  const file = ['slug,name,categories,sku,price,quantity', ...rows].join('\n');
  await shop.expect(200, { path: '/imports/products?dryRun=true', body: file });
  await shop.expect(200, { path: '/imports/products', body: file });

  const change = (status: number, path: string, body: object) =>
    shop.expect(status, { method: 'PATCH', path, body });
  await change(200, `/products/${teapot.id}`, { variants: variants.toReversed() });
  await change(200, `/categories/${child.id}`, { sort: -1 });
  await change(409, `/categories/${root.id}`, { parentId: child.id });
  await shop.expect(204, { method: 'DELETE', path: `/products/${gone.id}` });
  await shop.expect(409, { method: 'DELETE', path: `/categories/${root.id}` });
  await shop.expect(409, { path: '/products', body: plain(`${mark}-a`) });
  await shop.expect(400, { path: '/products', body: { name: '', variants } });
  await shop.expect(422, { path: '/imports/products', body: 'slug,name,sku,price\nx,X,x,dear' });
  await shop.expect(200, { path: '/admin/cache/invalidate', body: { tags: ['product'] } });
}

async function fillStock(shop: Recorder, mark: string) {
  const [a, b, c] = [`${mark}-a`, `${mark}-B 🦊`, `${mark}-c`];
  const keyed = (status: number, kind: string, key: string, body: object) =>
    shop.expect(status, { path: `/stock/${kind}`, key, body, token: 'service' });
  const order = (...skus: string[]) => ({ items: skus.map((sku) => ({ sku, quantity: 2 })) });

  const bulk = Array.from({ length: BULK_SKUS }, (_, n) => ({
    sku: `${mark}-${n}`,
    onHand: n % 12,
  }));
  const counted = [
    { sku: b, onHand: 30 },
    { sku: a, onHand: 40, expectedOnHand: 0 },
  ];
  await keyed(201, 'counts', `${mark}-count`, { items: counted, reference: 'shelf' });
  await keyed(201, 'counts', `${mark}-bulk`, { items: bulk });
  await keyed(201, 'counts', `${mark}-bulk-unchanged`, { items: bulk });
  await keyed(201, 'adjustments', `${mark}-in`, { items: [{ sku: a, delta: -3 }], reason: '破' });
  await keyed(201, 'deductions', `${mark}-sale`, { ...order(b, a, b, c), reference: 'order-1' });
  await keyed(201, 'deductions', `"${mark}-quoted"`, order(a));

  const hold = (name: string) =>
    keyed(201, 'reservations', `${mark}-${name}`, { ...order(a, b), reference: name });
  const step = (status: number, id: number, name: string, body?: object) =>
    shop.expect(status, { method: 'POST', path: `/stock/reservations/${id}/${name}`, body });
  await step(200, (await hold('confirmed')).id, 'confirm');
  await step(200, (await hold('held')).id, 'extend', { ttlSeconds: 3600 });
  const released = await hold('released');
  await step(200, released.id, 'release');
  await step(409, released.id, 'confirm');

  await keyed(409, 'deductions', `${mark}-short`, { items: [{ sku: a, quantity: 1000 }] });
  await keyed(409, 'counts', `${mark}-mismatch`, { items: counted });
  await keyed(404, 'deductions', `${mark}-unknown`, order('no such SKU'));
  await keyed(422, 'deductions', `${mark}-sale`, order(a));
}

async function fillUsers(shop: Recorder, mark: string) {
  const user = (name: string) => ({
    path: '/users',
    body: { username: `${name}-${mark}`, email: `${name}@${mark}.example` },
  });
  const ada = await shop.expect(201, user('Ada'));
  await shop.expect(201, user('bo'));
  const gone = await shop.expect(201, user('cy'));
  await shop.expect(409, user('ADA'));
  const body = { displayName: 'Ada Ł' };
  await shop.expect(200, { method: 'PATCH', path: `/users/${ada.id}`, body });
  await shop.expect(204, { method: 'DELETE', path: `/users/${gone.id}` });
}

/** Uses every kind of read on a filled shop, and follows each list's cursors to its end. */
export async function readShop(replica: Replica, mark: string): Promise<Exchange[]> {
  const shop = new Recorder(replica);
  const get = (path: string, token: Request['token'] = 'admin', status = 200) =>
    shop.expect(status, { path, token });
  async function list(path: string, token?: Request['token']) {
    let page = await get(path, token);
    const items = [...page.items];
    while (page.nextCursor) {
      page = await get(`${path}&cursor=${page.nextCursor}`, token);
      items.push(...page.items);
    }
    return items;
  }

  for (const path of ['/index/catalog.json', '/index/json/catalog.json', '/categories']) {
    await get(path, 'none');
  }
  await get('/admin/categories');
  for (const { id } of await get('/categories?depth=1', 'none')) {
    await get(`/categories/${id}`, 'none');
    await get(`/admin/categories/${id}`);
    await list(`/products?categoryId=${id}&sort=price`, 'none');
  }
  for (const sort of ['id', 'newest', 'name', 'price', '-price']) {
    await list(`/products?sort=${sort}&limit=70&unknown=ignored`, 'none');
  }
  for (const filter of ['q=theiere', 'q=龙', `sku=${mark}-a&sku=${mark}-3`, `slug=${mark}-5`]) {
    const [first] = await list(`/products?${filter}&limit=1`, 'none');
    await get(`/products/${first.id}`, 'none');
  }
  const [unpublished] = await list('/admin/products?published=false');
  await get(`/admin/products/${unpublished.id}`);
  await get(`/products/${unpublished.id}`, 'none', 404);

  const skus = ['a', 'c', 'gone', '0', 'unknown'].map((sku) => `sku=${mark}-${sku}`).join('&');
  await get(`/availability?${skus}`, 'none');
  await get(`/stock/items/${mark}-a`, 'service');
  await list(`/stock/items?${skus}`, 'service');
  for (const query of ['items?', 'movements?limit=200', `movements?sku=${mark}-a&limit=3`]) {
    await list(`/stock/${query}`, 'service');
  }
  await list('/stock/movements?reference=order-1&limit=2', 'service');
  for (const query of ['status=held', 'reference=released', `sku=${mark}-a&limit=2`]) {
    await list(`/stock/reservations?${query}`, 'service');
  }
  for (const { id } of await list('/stock/reservations?limit=2', 'service')) {
    await get(`/stock/reservations/${id}`, 'service');
  }

  const [user] = await list('/users?limit=1', 'service');
  await get(`/users/${user.id}`, 'service');
  await get('/users/list', 'service');
  await get('/users', 'none', 401);
  await get('/admin/products', 'service', 403);
  await get('/products?cursor=nonsense', 'none', 400);
  await get('/nowhere', 'none', 404);
  await get('/health/live', 'none');
  return shop.exchanges;
}
