import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { askJson, queryDatabase, sendJson } from '../../scripts/harness/index.js';
import { eventually, retryOn503, times } from '../support/steps.js';
import type { StockCluster } from './cluster.js';
import { blockRow } from './support.js';

const HOUR = 3_600_000;

/** `{ 201: 2, customer_limit: 18 }` */
function outcomes(answers: { status: number; body: any }[]) {
  const counts: Record<string, number> = {};
  for (const { status, body } of answers) {
    const outcome = body.code ?? status;
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  return counts;
}

export function flashSales(shop: StockCluster) {
  const admin = (path: string, body?: object, method?: string) =>
    askJson<any>(shop.cluster.url, { path, body, method, token: shop.cluster.adminToken });

  /** A new product in a sale at 0.50, which is running unless `startsIn` is given. */
  async function saleOf(sku: string, onHand: number, terms: object, startsIn = -HOUR) {
    await shop.stock({ [sku]: onHand });
    const { id } = await admin('/flash-sales', {
      name: sku,
      startsAt: new Date(Date.now() + startsIn),
      endsAt: new Date(Date.now() + 2 * HOUR),
      items: [{ sku, price: '0.50', ...terms }],
    });
    /** One unit for a new customer under a new key, unless `options` say otherwise. */
    async function buy(replica: number, options: Record<string, any> = {}) {
      const { way = 'deductions', key = randomUUID(), quantity = 1, also = [], ...rest } = options;
      const items = [{ sku, quantity, flashSaleId: id }, ...also];
      const { status, text, headers } = await sendJson(shop.cluster.replicas[replica % 3]!.url, {
        ...{ path: `/stock/${way}`, token: shop.cluster.serviceToken, key },
        body: { items, customer: key, ...rest },
      });
      return { status, body: JSON.parse(text), replayed: 'idempotent-replayed' in headers };
    }
    const soldOutOn = async ({ url }: { url: string }) =>
      (await askJson<any>(url, { path: `/flash-sales/${id}` })).items[0].soldOut;
    return {
      buy,
      end: () => admin(`/flash-sales/${id}`, { endsAt: new Date() }, 'PATCH'),
      counts: async () => (await admin(`/admin/flash-sales/${id}`)).items[0],
      showsSoldOut: (soldOut: boolean) =>
        eventually(() => Promise.all(shop.cluster.replicas.map(soldOutOn))).toEqual(
          times(3, () => soldOut),
        ),
    };
  }

  /** That many buyers, 60 at a time. One who gets 503 tries again with the same key. */
  async function rush({ buy }: Awaited<ReturnType<typeof saleOf>>, buyers: number) {
    const answers: Awaited<ReturnType<typeof buy>>[] = [];
    let next = 0;
    const lanes = times(60, async (lane) => {
      while (next++ < buyers) {
        const key = randomUUID();
        answers.push(await retryOn503(() => buy(lane, { key })));
      }
    });
    await Promise.all(lanes);
    return answers;
  }

  test('one customer sends 20 orders at once against a limit of 2, and gets 2', async () => {
    const sale = await saleOf('limited', 100, { perCustomer: 2 });
    const customer = 'ada';
    expect((await sale.buy(0, { customer, quantity: 3 })).body.code).toBe('customer_limit');
    const ways = ['deductions', 'reservations'];
    const answers = await Promise.all(
      times(20, (n) => sale.buy(n, { customer, way: ways[n % 2] })),
    );
    expect(outcomes(answers)).toEqual({ 201: 2, customer_limit: 18 });
    const { held, sold } = await sale.counts();
    expect(held + sold).toBe(2);
    expect((await sale.buy(1, { customer: 'bo', quantity: 2 })).status).toBe(201);
  });

  test('5,000 buyers, a quota of 200 and more on hand: exactly 200 sell at the price', async () => {
    const sale = await saleOf('rushed', 1000, { quota: 200, perCustomer: 1 });
    const answers = await rush(sale, 5000);
    expect(outcomes(answers)).toEqual({ 201: 200, sale_sold_out: 4800 });
    const won = answers.filter(({ status }) => status === 201);
    expect(won.map(({ body }) => body.items[0].unitPrice)).toEqual(times(200, () => '0.50'));
    expect(await sale.counts()).toMatchObject({ held: 0, sold: 200, remaining: 0 });
    expect(await shop.client(0).level('rushed')).toEqual([800, 0]);
  });

  test('with less on hand than quota, stock decides', async () => {
    const sale = await saleOf('few', 70, { quota: 200 });
    expect(outcomes(await rush(sale, 300))).toEqual({ 201: 70, insufficient_stock: 230 });
    expect(await sale.counts()).toMatchObject({ sold: 70, remaining: 130 });
    await sale.showsSoldOut(true);
  });

  test('a cart with a sale line and a short ordinary line takes no unit, quota or allowance', async () => {
    await shop.stock({ short: 1 });
    const sale = await saleOf('paired', 1, { quota: 1, perCustomer: 1 });
    const cart = (n: number, quantity: number) =>
      sale.buy(n, { customer: 'cy', also: [{ sku: 'short', quantity }] });
    const refused = await Promise.all(times(6, (n) => cart(n, 2)));
    expect(outcomes(refused)).toEqual({ insufficient_stock: 6 });
    expect((await cart(0, 1)).status).toBe(201);
  });

  type Ending = (id: number, replica: number) => Promise<unknown>;
  const ENDINGS: Record<string, [way: string, end: Ending]> = {
    release: ['reservations', (id, n) => shop.client(n).step(id, 'release')],
    expiry: [
      'reservations',
      async (id, n) => {
        const sql = 'UPDATE stock_reservation SET expires_at = 1 WHERE id = ?';
        await queryDatabase(shop.cluster.databaseUrl, sql, [id]);
        await shop.client(n).get(`reservations/${id}`);
      },
    ],
    cancellation: [
      'deductions',
      (id, n) => {
        const items = [{ sku: 'cancellation', quantity: 1 }];
        return shop.client(n).post(`orders/${id}/cancellations`, { items }, `cancel ${n % 2}`);
      },
    ],
  };

  test.each(Object.keys(ENDINGS))(
    '%s on every replica at once returns the unit, the quota and the allowance once',
    async (sku) => {
      const [way, end] = ENDINGS[sku]!;
      const sale = await saleOf(sku, 10, { quota: 3, perCustomer: 2 });
      await sale.buy(0);
      await sale.buy(1, { customer: 'di' });
      const { id } = (await sale.buy(2, { customer: 'di', way })).body;
      await sale.showsSoldOut(true);

      await Promise.all(times(6, (n) => end(id, n)));
      expect(await shop.client(0).level(sku)).toEqual([8, 0]);
      expect(await sale.counts()).toMatchObject({ held: 0, sold: 2, remaining: 1 });
      await sale.showsSoldOut(false);
      const again = await Promise.all(times(3, (n) => sale.buy(n, { customer: 'di' })));
      expect(outcomes(again)[201]).toBe(1);
    },
  );

  test('a refusal takes no row lock and no commit, and a winner’s retry gets its 201', async () => {
    const { databaseUrl, mysql } = shop.cluster;
    const sales = {
      sale_sold_out: await saleOf('sale_sold_out', 5, { quota: 1, perCustomer: 1 }),
      sale_not_started: await saleOf('sale_not_started', 5, {}, HOUR),
      sale_ended: await saleOf('sale_ended', 5, {}),
    };
    const winners = [sales.sale_sold_out, sales.sale_ended];
    const won = await Promise.all(winners.map((sale, n) => sale.buy(0, { key: `winner ${n}` })));
    await sales.sale_ended.end();
    // A replica that has just seen a sale open finds out in a batch that it no longer is.
    for (const sale of winners) await Promise.all(times(3, (n) => sale.buy(n)));

    const unblocks = await Promise.all(Object.keys(sales).map((sku) => blockRow(databaseUrl, sku)));
    const log = await mysql.statementsDuring(databaseUrl, async () => {
      for (const [code, sale] of Object.entries(sales)) {
        const answers = await Promise.all(times(30, (n) => sale.buy(n)));
        expect(outcomes(answers)).toEqual({ [code]: 30 });
      }
    });
    const ofTheseSkus = log.filter((sql) => /'sale_(sold_out|not_started|ended)'/.test(sql));
    expect(ofTheseSkus).not.toEqual([]);
    expect(
      ofTheseSkus.filter((sql) => /\b(UPDATE|SHARE|INSERT|REPLACE|COMMIT)\b/.test(sql)),
    ).toEqual([]);
    expect(log.filter((sql) => /(INTO|UPDATE) stock_(item|operation)/.test(sql))).toEqual([]);

    await Promise.all(unblocks.map((unblock) => unblock()));
    for (const [n, sale] of winners.entries()) {
      const retry = await sale.buy(1, { key: `winner ${n}` });
      expect(retry).toEqual({ status: 201, replayed: true, body: won[n]!.body });
    }
  });
}
