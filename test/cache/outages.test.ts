import { expect, test } from 'vitest';
import { startMysql } from '../../scripts/harness/index.js';
import { times } from '../support/steps.js';
import { isStale, useRig } from './support.js';

const MENU = '/index/catalog.json';
const READS = [MENU, '/categories', '/categories/1', '/products', '/products/1', '/users/list'];
const rig = useRig(startMysql, { SEED_DEMO: 'true' });
const onAll = <T>(ask: (http: (typeof rig.nodes)[0]['http']) => PromiseLike<T>) =>
  Promise.all(rig.nodes.map(({ http }) => ask(http)));

test('5,000 absent product ids cost at most 20 queries, and a new id is served', async () => {
  const statements = await rig.mysql.statementsDuring(rig.cluster.databaseUrl, () =>
    Promise.all(
      times(20, async (lane) => {
        for (let n = lane; n < 5000; n += 20) {
          const url = `${rig.nodes[n % 3].process.url}/products/${10_000 + 7 * n}`;
          const answer = await fetch(url);
          expect([answer.status, (await answer.json()).code]).toEqual([404, 'product_not_found']);
        }
      }),
    ),
  );
  // Each replica reads the ids for its filter. The other tables' polls go by time, not by requests.
  expect(statements.filter((sql) => /\bproduct/.test(sql)).length).toBeLessThanOrEqual(20);

  const [{ next }] = await rig.sql('SELECT MAX(id) + 1 AS next FROM product');
  await onAll((http) => http.get(`/products/${next}`).expect(404));
  const product = { name: 'Kite', variants: [{ sku: 'KITE', price: '9' }] };
  await rig.nodes[0].http.post('/products').send(product).expect(201);
  await onAll((http) => http.get(`/products/${next}`).expect(200));
});

test('a cached list shows a newly published product on every replica', async () => {
  const draft = { name: 'Zeppelin', published: false, variants: [{ sku: 'ZEP', price: '9' }] };
  const { body } = await rig.nodes[0].http.post('/products').send(draft).expect(201);
  const found = () =>
    onAll(async (http) => (await http.get('/products?q=zeppelin')).body.items.length);
  expect(await found()).toEqual([0, 0, 0]);
  await rig.nodes[1].http.patch(`/products/${body.id}`).send({ published: true }).expect(200);
  expect(await found()).toEqual([1, 1, 1]);
});

test.each([
  ['killed', () => rig.redis.kill(), () => rig.redis.restart()],
  ['frozen', () => rig.redis.freeze(), () => rig.redis.thaw()],
])('with Redis %s no request fails, and sharing resumes', async (name, fail, mend) => {
  await fail();
  await rig.nodes[0].http.patch('/categories/1').send({ name }).expect(200);
  await Promise.all(READS.map((url) => onAll((http) => http.get(url).expect(200))));
  await onAll((http) => http.get('/categories/1').expect(new RegExp(name)));
  await onAll((http) => http.get('/health/ready').expect(200, /redis/));

  await mend();
  await rig.heal();
  await rig.nodes[0].http.patch('/categories/1').send({ name: 'Mended' }).expect(200);
  expect(await rig.selectsDuring('category', () => onAll((http) => http.get(MENU)))).toHaveLength(
    1,
  );
});

test.each([
  ['killed', () => rig.mysql.kill(), () => rig.mysql.restart()],
  ['frozen', () => rig.mysql.freeze(), () => rig.mysql.thaw()],
])(
  'with the database %s public reads are marked stale, the rest is 503',
  async (name, fail, mend) => {
    const [a, b] = rig.nodes;
    await a.http.patch('/categories/1').send({ name }).expect(200);
    const lastGood = await a.http.get('/categories').expect(200);
    await onAll((http) => http.get(MENU).expect(200));
    await a.http.get('/users/list').expect(200);

    await fail();
    try {
      const write = a.http.patch('/categories/1').send({ name: 'Lost' });
      await write.expect(503, /database_unavailable/).expect('Retry-After', /\d/);
      for (const menu of await onAll((http) => http.get(MENU).expect(200)))
        expect(isStale(menu)).toBe(true);
      // This replica never loaded that version itself: it finds it in Redis.
      await b.http.get('/categories').expect(200, lastGood.body).expect('Cache-Status', /stale/);
      await a.http.get('/users/list').expect(503);
      await a.http.get('/products?q=never+asked').expect(503);
      await a.http.get('/health/ready').expect(200, /"degraded":\["database"]/);
    } finally {
      await mend();
    }
    await rig.heal();
    for (const menu of await onAll((http) => http.get(MENU).expect(200)))
      expect(isStale(menu)).toBe(false);
    await a.http.get('/categories/1').expect(200, new RegExp(name));
  },
);
