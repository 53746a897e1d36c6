import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startProxy } from '../../scripts/harness/index.js';
import { MAX_FILE_BYTES } from '../../src/files/reading/upload.js';
import { ImportService } from '../../src/files/import/import.service.js';
import { LockService } from '../../src/lock/index.js';
import { Overload } from '../../src/platform/overload.js';
import { sharedMysql, sharedRedisUrl } from '../support/servers.js';
import { startShop, useShop } from '../support/shop.js';
import { at, fixture, importsOf, lines } from './support.js';

const manyProducts = (count: number) =>
  lines('name,sku,price,quantity', ...Array.from({ length: count }, (_, n) => `P${n},S${n},1,1`));

describe('on SQLite', () => {
  const shop = useShop('sqlite');
  const { products, categories } = importsOf(shop);

  test('reads are answered while an import writes, and see none of it until all of it', async () => {
    const count = async () =>
      (await shop.anyone.get('/products?limit=1').expect(200)).body.items.length;
    const answers: number[] = [];
    let reading: Promise<unknown> | undefined;
    await shop.app.get(ImportService).import('products', Buffer.from(manyProducts(6000)), {
      onProgress({ stage, done, total }) {
        if (stage !== 'writing' || !done) return;
        reading ??= count().then((found) => answers.push(found));
        if (done === total) expect(answers).toEqual([0]);
      },
    });
    expect([...answers, await count()]).toEqual([0, 1]);
  });

  test('other work gets its turn while a file is parsed', async () => {
    const order: string[] = [];
    await shop.app.get(ImportService).import('products', Buffer.from(manyProducts(2000)), {
      dryRun: true,
      onProgress({ stage }) {
        order.push(stage);
        if (stage === 'reading') setImmediate(() => order.push('other work'));
      },
    });
    expect(order.slice(0, 3)).toEqual(['reading', 'other work', 'comparing']);
  });

  test('a second import is told that one is running', async () => {
    const locks = shop.app.get(LockService);
    await locks.withLock('import', {}, () => categories('Late\n').expect(409, /import_running/));
    await categories('Late\n').expect(200);
  });

  test.each([
    ['declares', { 'content-length': MAX_FILE_BYTES + 1 }, 1],
    ['passes', {}, MAX_FILE_BYTES + 1],
  ])('a body that %s the limit is refused before it ends', async (_, length, bytes) => {
    const headers = { authorization: `Bearer ${shop.env.ADMIN_TOKEN}`, 'content-type': 'text/csv' };
    const upload = request(`${shop.url}/imports/products`, {
      method: 'POST',
      headers: { ...headers, ...length },
    });
    onTestFinished(() => void upload.destroy());
    upload.write(Buffer.alloc(bytes, 'a'));
    const [response] = (await once(upload, 'response')) as [IncomingMessage];
    expect(response.statusCode).toBe(413);
    expect((await response.toArray()).join('')).toContain('50 MB');
  });

  test('uploads that would fill the memory together are shed, and give their room back', async () => {
    const headers = { authorization: `Bearer ${shop.env.ADMIN_TOKEN}`, 'content-type': 'text/csv' };
    const uploads = Array.from({ length: 4 }, () =>
      request(`${shop.url}/imports/products`, { method: 'POST', headers }),
    );
    const abandon = () => uploads.forEach((upload) => upload.on('error', () => {}).destroy());
    onTestFinished(abandon);
    const file = Buffer.alloc(MAX_FILE_BYTES);
    for (const upload of uploads) upload.write(file);
    const [response] = await Promise.race(uploads.map((upload) => once(upload, 'response')));
    expect(response.statusCode).toBe(503);
    expect(shop.app.get(Overload).totals).toHaveProperty('uploads_full');

    abandon();
    // A file of the full size is read again, and refused for what it holds.
    await vi.waitFor(() => products(file).expect(422), 20_000);
  });

  test('a flood of errors is cut short', async () => {
    const { body } = await products(`name,price\n${'A\n'.repeat(50_000)}`).expect(422);
    expect(body.errors).toHaveLength(10_001);
    expect(body.errors.at(-1)).toEqual(at(10_001, 'too many errors'));
  });

  test('only an admin imports, and the body is the file itself', async () => {
    await shop.service.post('/imports/categories').type('text/csv').send('A').expect(403);
    await shop.admin.post('/imports/categories').send({ name: 'A' }).expect(415);
    await shop.admin.post('/imports/categories').attach('file', Buffer.from('A')).expect(415);
    await shop.admin.post('/imports/categories').expect(422);
    await shop.admin.post('/imports/categories').type('form').send('From curl').expect(200);
  });
});

describe('on MySQL', () => {
  /** A replica whose connections to the database and to Redis the test can break. */
  async function replicaOn(databaseUrl: string) {
    const database = await startProxy(Number(new URL(databaseUrl).port));
    const redis = await startProxy(Number(new URL(sharedRedisUrl()).port));
    const shop = await startShop('mysql', {
      DATABASE_URL: database.route(databaseUrl),
      REDIS_URL: redis.route(sharedRedisUrl()),
      LOG_LEVEL: 'silent',
    });
    onTestFinished(async () => {
      await shop.stop();
      await Promise.all([database.stop(), redis.stop()]);
    });
    return { ...importsOf(shop), shop, database, redis };
  }

  test('an import that breaks off in its last statements leaves nothing', async () => {
    const { shop, database, products } = await replicaOn(
      await (await sharedMysql()).createDatabase(),
    );
    database.intercept({ match: 'INSERT INTO stock_movement', action: 'cut' });
    await products(fixture('products-own.csv')).expect(503);
    await vi.waitFor(() => shop.sql('SELECT 1'), 20_000);
    for (const table of ['category', 'product', 'product_variant', 'stock_item']) {
      expect(await shop.sql(`SELECT * FROM ${table}`)).toEqual([]);
    }
    expect((await products(fixture('products-own.csv')).expect(200)).body.created).toBe(2);
  });

  test('without Redis, imports on two replicas still take turns', async () => {
    const mysql = await sharedMysql();
    const url = await mysql.createDatabase();
    const [a, b] = [await replicaOn(url), await replicaOn(url)];
    a.redis.cut();
    b.redis.cut();
    const table = (...rows: string[]) => lines('id,name,parent_id', ...rows);
    await a.categories(table('1,Hen,0', '2,Egg,0')).expect(200);

    // A COMMIT sent by itself: the one that numbers events follows other statements.
    const commit = a.database.intercept({ match: /(?<!;)COMMIT$/, action: 'hold' });
    const first = a.categories(table('1,Hen,2')).then(({ status }) => status);
    await commit.hit;
    // Its first write: the guard row or, were that missing, a category that it had already checked.
    const write = b.database.intercept({ match: 'UPDATE cat', action: 'hold' });
    const second = b.categories(table('2,Egg,1')).then(({ body }) => body);
    await write.hit;
    write.release();
    commit.release();

    expect(await first).toBe(200);
    expect((await second).errors).toEqual([at(2, 'cycle')]);
    expect(await b.paths()).toEqual({ 2: 'Egg', 1: 'Egg > Hen' });
  });
});
