import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { startNginx } from '../../scripts/harness/index.js';
import { ProductStore } from '../../src/catalog/products/product-store.js';
import { ExportService } from '../../src/files/export/export.service.js';
import { SETTINGS, type Settings } from '../../src/platform/config/settings.js';
import { DatabaseUnavailable } from '../../src/platform/database/database-health.js';
import { Overload } from '../../src/platform/overload.js';
import { importsOf, lines } from '../import/support.js';
import { sharedMysql } from '../support/servers.js';
import { describeShop } from '../support/shop.js';
import { exported, recordsOf, request } from './support.js';

const PRODUCTS = 120;

describeShop(
  'a streamed export',
  (shop) => {
    const last = `SKU-${PRODUCTS}`;
    const sell = (key: string) =>
      shop.admin
        .post('/stock/deductions')
        .set('idempotency-key', key)
        .send({ items: [{ sku: last, quantity: 1 }] });

    beforeAll(async () => {
      const rows = Array.from({ length: PRODUCTS }, (_, n) => `Cup ${n + 1},SKU-${n + 1},5,10`);
      await importsOf(shop)
        .products(lines('name,sku,price,quantity', ...rows))
        .expect(200);
    });

    /** An export whose first piece is not taken until `finish` is called. */
    async function heldExport() {
      const pieces: Buffer[] = [];
      let release!: () => void;
      const gate = new Promise<void>((resolve) => (release = resolve));
      const running = shop.app.get(ExportService).export('products', (piece) => {
        pieces.push(piece);
        return gate;
      });
      const finish = async () => (release(), await running, Buffer.concat(pieces));
      onTestFinished(async () => void (await finish()));
      await vi.waitFor(() => expect(pieces).toHaveLength(1), 10_000);
      return { pieces, finish };
    }

    /** Changes what reading each page of products gives. Pages count from 1. */
    function onPage(change: (page: number, products: any[]) => unknown) {
      const store = shop.app.get(ProductStore);
      const find = store.findByIds.bind(store);
      let page = 0;
      const spy = vi.spyOn(store, 'findByIds').mockImplementation(async (db, ids) => {
        const products = await find(db, ids);
        await change(++page, products);
        return products;
      });
      onTestFinished(() => spy.mockRestore());
      return spy;
    }

    /** Fails the second page, once the returned function has been called. */
    function failSecondPage() {
      let fail!: () => void;
      const told = new Promise<void>((resolve) => (fail = resolve));
      onPage(async (page) => {
        if (page === 1) return;
        await told;
        throw new DatabaseUnavailable();
      });
      return fail;
    }

    test('is a download in UTF-8, and HEAD reads nothing', async () => {
      const response = await request(shop, 'products');
      expect(Object.fromEntries(response.headers)).toMatchObject({
        'content-type': 'text/csv; charset=utf-8',
        'content-disposition': 'attachment; filename="products.csv"',
        'cache-control': 'private, no-store',
      });
      const file = Buffer.from(await response.arrayBuffer());
      expect(file.toString()).toMatch(/^\uFEFFslug,name,.*\r\ncup-1,Cup 1,/);
      expect(recordsOf(file)).toHaveLength(PRODUCTS);

      const reads = onPage(() => undefined);
      expect((await request(shop, 'products', { method: 'HEAD' })).status).toBe(200);
      expect(reads).not.toHaveBeenCalled();
      await shop.admin.get('/exports/products?format=xlsx').expect(400);
    });

    test('waits for its reader, holds up nothing, and shows the moment at which it began', async () => {
      const before = await exported(shop, 'products');
      const { pieces, finish } = await heldExport();

      await sell('during').expect(201);
      const items = [{ sku: last, price: '6' }];
      await shop.admin.patch('/variants').send({ items }).expect(200);
      await shop.admin.get('/admin/products').expect(200);
      expect(pieces).toHaveLength(1);

      expect((await finish()).toString()).toBe(before.toString());
      const after = recordsOf(await exported(shop, 'products')).at(-1);
      expect(after).toMatchObject({ sku: last, price: '6.00', quantity: '9' });
    });

    test('is refused by an import if it stopped between two pieces', async () => {
      const { pieces } = await heldExport();
      await importsOf(shop)
        .products(pieces[0]!)
        .expect(422, /this row 1\./);
    });

    if (shop.backend === 'sqlite')
      test('is shed while two others run', async () => {
        const [first] = [await heldExport(), await heldExport()];
        await shop.admin.get('/exports/stock').expect(503, /"overloaded"/);
        expect(shop.app.get(Overload).totals).toEqual({ exports_full: 1 });
        await first.finish();
        await shop.admin.get('/exports/stock').expect(200);
      });

    if (shop.backend === 'sqlite' && existsSync('/proc/self/fd'))
      test('leaves no file open', async () => {
        const openFiles = () => readdirSync('/proc/self/fd').length;
        await exported(shop, 'stock');
        const before = openFiles();
        for (let n = 0; n < 20; n++) await exported(shop, 'categories');
        expect(openFiles()).toBeLessThan(before + 10);
      });

    test.each(['stops reading', 'leaves'])('ends when its client %s', async (what) => {
      const settings = shop.app.get<Settings>(SETTINGS);
      settings.EXPORT_STALL_MS = what === 'leaves' ? 600_000 : 250;
      onTestFinished(() => void (settings.EXPORT_STALL_MS = 30_000));
      // More than the buffers of a connection hold.
      const reads = onPage((_, [product]) => (product.description = 'x'.repeat(16_000_000)));
      const exports = vi.spyOn(shop.app.get(ExportService), 'export');
      onTestFinished(() => exports.mockRestore());

      const headers = { authorization: `Bearer ${shop.env.ADMIN_TOKEN}` };
      const asking = get(`${shop.url}/exports/products`, { headers, agent: false });
      const [response] = (await once(asking, 'response')) as [IncomingMessage];
      asking.on('error', () => undefined);
      if (what === 'leaves') response.destroy();

      await expect(exports.mock.results[0]!.value).rejects.toThrow(/client (left|stopped reading)/);
      expect(reads.mock.calls.length).toBeLessThan(3);
      if (what !== 'leaves') await expect(response.toArray()).rejects.toThrow();
    });

    test('that fails before its first byte is an error answer', async () => {
      onPage(() => Promise.reject(new DatabaseUnavailable()));
      const { headers } = await shop.admin.get('/exports/products').expect(503);
      expect(headers['content-disposition']).toBeUndefined();
    });

    test('that fails later does not look whole, also to an HTTP/1.0 client', async () => {
      const fail = failSecondPage();
      const socket = connect(Number(new URL(shop.url).port), '127.0.0.1');
      socket.write(
        `GET /exports/products HTTP/1.0\r\nAuthorization: Bearer ${shop.env.ADMIN_TOKEN}\r\n\r\n`,
      );
      socket.on('data', fail);
      await expect(once(socket, 'end')).rejects.toThrow('ECONNRESET');
    });

    if (shop.backend === 'mysql')
      test('passes through nginx, and so does a failure', async () => {
        const nginx = await startNginx([Number(new URL(shop.url).port)]);
        onTestFinished(async () => void (await nginx.stop()));
        const proxied = { ...shop, url: nginx.url };
        expect(await exported(proxied, 'products')).toEqual(await exported(shop, 'products'));

        const fail = failSecondPage();
        const response = await request(proxied, 'products');
        fail();
        await expect(response.text()).rejects.toThrow('terminated');
      });

    if (shop.backend === 'mysql')
      test('closes its connection, also one that was killed', async () => {
        const snapshots = () =>
          shop.sql(`SELECT id FROM information_schema.processlist WHERE db = DATABASE()`);
        const known = new Set((await snapshots()).map(({ id }) => id));
        for (let n = 0; n < 5; n++) await exported(shop, 'stock');
        await vi.waitFor(async () => {
          expect((await snapshots()).filter(({ id }) => !known.has(id))).toEqual([]);
        });

        const store = shop.app.get(ProductStore);
        const spy = vi.spyOn(store, 'findByIds').mockImplementationOnce(async (db) => {
          const [{ id }] = await db.query('SELECT CONNECTION_ID() AS id');
          await (await sharedMysql()).query(`KILL ${id}`);
          return [];
        });
        onTestFinished(() => spy.mockRestore());
        await expect(exported(shop, 'products')).rejects.toThrow();
        await vi.waitFor(() => exported(shop, 'products'), 10_000);
      });
  },
  // An export that took a pooled connection would leave none.
  { DATABASE_POOL_SIZE: '1' },
);
