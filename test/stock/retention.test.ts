import fc from 'fast-check';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startProxy } from '../../scripts/harness/index.js';
import { LockService } from '../../src/lock/index.js';
import { Database } from '../../src/platform/database/database.js';
import { foldLedger } from '../../src/stock/retention/fold-ledger.js';
import { RetentionJob } from '../../src/stock/retention/retention-job.js';
import { StockClock } from '../../src/stock/stock-clock.js';
import { packAnswer, readAnswer } from '../../src/stock/store/packed-answer.js';
import { sharedRedisUrl } from '../support/servers.js';
import { describeShop, type Shop, startShop, useShop } from '../support/shop.js';
import { times } from '../support/steps.js';
import { blockRow, findings, register, stockOf, tally } from './support.js';

const HOUR_MS = 3_600_000;
const KEEP_TWO_DAYS = { STOCK_KEY_RETENTION_DAYS: '2', STOCK_LEDGER_RETENTION_DAYS: '2' };

const jobOf = (shop: Shop) => shop.app.get(RetentionJob);

/** Makes all receipts and ledger rows that many hours older. */
async function age(shop: Shop, hours: number) {
  for (const table of ['stock_operation', 'stock_movement']) {
    await shop.sql(`UPDATE ${table} SET created_at = created_at - ?`, [hours * HOUR_MS]);
  }
}

async function passAfter(shop: Shop, hours: number) {
  await age(shop, hours);
  await jobOf(shop).run();
}

const storedAnswer = async (shop: Shop, key: string): Promise<string> =>
  (await shop.sql('SELECT answer FROM stock_operation WHERE idempotency_key = ?', [key]))[0].answer;

describe('a packed answer', () => {
  test('reads back as the same text, whatever its lines hold', async () => {
    const sku = fc.string({ unit: fc.constantFrom('a', 'b', '"', '\\', '\0', 'é', '😀', '😁') });
    const level = { sku, onHand: fc.integer(), reserved: fc.nat(), available: fc.integer() };
    const line = fc.record(
      { expectedOnHand: fc.integer(), ...level, more: fc.constantFrom(null, 'x', [{ a: 1 }]) },
      { requiredKeys: ['sku', 'onHand', 'reserved'] },
    );
    const answer = fc.record({ status: sku, items: fc.array(line), reference: fc.option(sku) });
    const property = fc.asyncProperty(answer, async (value) => {
      const text = JSON.stringify(value);
      expect(JSON.stringify(readAnswer(await packAnswer(text)))).toBe(text);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test('stays readable in the form in which it was first stored', () => {
    expect(
      readAnswer(
        '{"packed":"GwwBQByFcdtUL32kpPKscItSZGsPom2mfl14RYN0waBYbGIQdDAGvzDWLDpdfWx5yrnWXRhkVXcPg4EMdAITnfgGdcNNmWziHsW3xcCRXbE5IBz/wff88GpeusHBrLnyAKAQrRuVltyrXeXWwwQbnqVwEjF6SqaiEPfaArGxprkkJXEgCYdJ9LivWPoG"}',
      ),
    ).toEqual({
      items: [
        { sku: 'TEE-M', onHand: 5, expectedOnHand: 7, reserved: 2, available: 3 },
        { sku: 'TEE-L', onHand: 9, reserved: 0, available: 9 },
      ],
    });
  });
});

describeShop('with the default settings', (shop) => {
  const sizes = ['S', 'M', 'L', 'XL'];
  const skus = times(2000, (n) => `TEE-${1000 + Math.floor(n / 4)}-${sizes[n % 4]}`);
  const quantities = fc.sample(fc.noBias(fc.nat(500)), { seed: 1, numRuns: skus.length });
  const items = skus.map((sku, n) => ({ sku, onHand: quantities[n] }));
  const count = (key: string, lines = items) =>
    shop.service
      .post('/stock/counts')
      .set('Idempotency-Key', key)
      .send({ items: lines })
      .expect(201);
  beforeAll(() => register(shop, Object.fromEntries(skus.map((sku) => [sku, 1]))));

  test('a large answer is packed after an hour, 20 times smaller, and replays the same', async () => {
    const first = await count('large');
    await count('small', items.slice(0, 3));
    const [large, small] = [await storedAnswer(shop, 'large'), await storedAnswer(shop, 'small')];
    await passAfter(shop, 0.9);
    expect(await storedAnswer(shop, 'large')).toBe(large);

    await passAfter(shop, 0.2);
    const packed = await storedAnswer(shop, 'large');
    expect(Object.keys(JSON.parse(packed))).toEqual(['packed']);
    expect(large.length / packed.length).toBeGreaterThan(20);
    expect(await storedAnswer(shop, 'small')).toBe(small);
    const replay = await count('large').expect('Idempotent-Replayed', 'true');
    expect(replay.text).toBe(first.text);
    await shop.admin
      .get('/metrics')
      .expect(/^catalog_stock_retention_rows_total\{action="packed"\} 1$/m);

    // A pass that looked at this row again would pack it again.
    await shop.sql("UPDATE stock_operation SET answer = ? WHERE idempotency_key = 'large'", [
      large,
    ]);
    await jobOf(shop).run();
    expect(await storedAnswer(shop, 'large')).toBe(large);
  });

  test('an answer that cannot be packed is counted and kept, and the next is packed', async () => {
    await count('odd', items.slice(0, 100));
    await count('next', items.slice(0, 100));
    const odd = ` ${await storedAnswer(shop, 'odd')}`;
    await shop.sql("UPDATE stock_operation SET answer = ? WHERE idempotency_key = 'odd'", [odd]);
    await passAfter(shop, 2);
    await jobOf(shop).run();
    expect(await storedAnswer(shop, 'odd')).toBe(odd);
    expect(await storedAnswer(shop, 'next')).toMatch(/^\{"packed"/);
    expect(jobOf(shop).totals.failures).toBe(1);
  });

  test('no key and no ledger row is ever dropped', async () => {
    const rows = () =>
      shop.sql(
        'SELECT COUNT(*) AS n FROM stock_operation UNION ALL SELECT COUNT(*) FROM stock_movement',
      );
    const before = await rows();
    await passAfter(shop, 24 * 3650);
    expect(await rows()).toEqual(before);
  });
});

describeShop(
  'with two days of retention',
  (shop) => {
    test('an old key is forgotten, and its retry is a new operation with a new id', async () => {
      const stock = stockOf(shop);
      await register(shop, { key: 10 });
      await stock.deduct({ key: 1 }, { key: 'old' });
      await age(shop, 2);
      await stock.deduct({ key: 1 }, { key: 'young' });
      const newest = await stock.deduct({ key: 1 }, { key: 'newest' });
      await passAfter(shop, 47);
      expect((await stock.deduct({ key: 1 }, { key: 'young' })).replayed).toBe(true);

      await passAfter(shop, 2);
      expect(await shop.sql('SELECT id FROM stock_operation')).toEqual([{ id: newest.body.id }]);
      const again = await stock.deduct({ key: 1 }, { key: 'old' });
      expect(again).toMatchObject({ status: 201, replayed: false });
      expect(again.body.id).toBeGreaterThan(newest.body.id);
      expect(await stock.level('key')).toEqual([6, 0]);
    });

    test('a held reservation keeps its key, and can be confirmed after its rows are folded', async () => {
      const stock = stockOf(shop);
      await register(shop, { held: 10 });
      const { body } = await stock.reserve({ held: 3 }, { key: 'hold' });
      await stock.deduct({ held: 1 });
      await passAfter(shop, 49);
      expect(await stock.reserve({ held: 3 }, { key: 'hold' })).toMatchObject({
        replayed: true,
        body,
      });
      expect(await findings(shop)).toEqual([]);

      expect((await stock.step(body.id, 'confirm')).status).toBe(200);
      await jobOf(shop).run();
      expect(await shop.sql('SELECT id FROM stock_operation WHERE id = ?', [body.id])).toEqual([]);
      expect((await stock.get(`reservations/${body.id}`)).body.status).toBe('confirmed');
      expect(await stock.level('held')).toEqual([6, 0]);
      expect(await findings(shop)).toEqual([]);
    });

    test('old ledger rows become one balance row, and a cursor among them goes on', async () => {
      const stock = stockOf(shop);
      await register(shop, { fold: 10 });
      await stock.deduct({ fold: 1 }, { reference: 'order' });
      await stock.reserve({ fold: 2 });
      const page = (await stock.get('movements?sku=fold&limit=2')).body;
      await age(shop, 24);
      await stock.deduct({ fold: 3 });
      await stock.deduct({ fold: 4 });
      const young = (await stock.all('movements', { sku: 'fold' }))
        .slice(-2)
        .map(({ id }) => ({ id }));

      await passAfter(shop, 25);
      const balance = {
        id: page.items[0].id,
        type: 'count',
        reason: 'balance brought forward',
        reference: null,
        actor: null,
        operationId: null,
        reservedDelta: 2,
      };
      expect(await stock.all('movements', { sku: 'fold' })).toMatchObject([
        { ...balance, onHandDelta: 9 },
        ...young,
      ]);
      const rest = await stock.get(`movements?sku=fold&cursor=${page.nextCursor}`);
      expect(rest.body.items).toMatchObject(young);

      await passAfter(shop, 24);
      expect(await stock.all('movements', { sku: 'fold' })).toMatchObject([
        { ...balance, onHandDelta: 6 },
        young[1],
      ]);
      expect(await findings(shop)).toEqual([]);
    });

    test('the audit is exact while three folds run at once, with no lock, beside sales', async () => {
      const stock = stockOf(shop);
      const each = (n: number) => Object.fromEntries(times(100, (sku) => [`busy-${sku}`, n]));
      await register(shop, each(1000));
      await Promise.all(times(30, () => stock.deduct(each(1))));
      await age(shop, 49);
      const cutoff = shop.app.get(StockClock).now() - 48 * HOUR_MS;
      const [{ old }] = await shop.sql(
        "SELECT COUNT(*) AS old FROM stock_movement WHERE id > (SELECT last_id FROM stock_retention WHERE task = 'fold')",
      );
      await stock.deduct(each(1));

      let folded = 0;
      const fold = async () => {
        for await (const rows of foldLedger(shop.app.get(Database), cutoff)) {
          folded += rows;
          expect(await findings(shop)).toEqual([]);
        }
      };
      const sales = Promise.all(times(20, () => stock.deduct(each(1))));
      await Promise.all(times(3, fold));
      expect(tally(await sales)).toEqual({ 201: 20 });
      expect(folded).toBe(old);
      expect(await stock.all('movements', { sku: 'busy-7' })).toHaveLength(1 + 21);
    });
  },
  KEEP_TWO_DAYS,
);

describe('on MySQL with Redis', () => {
  const shop = useShop('mysql', KEEP_TWO_DAYS);
  const keys = () => shop.sql('SELECT id FROM stock_operation');
  async function sellTwiceLongAgo(sku: string) {
    await register(shop, { [sku]: 10 });
    await stockOf(shop).deduct({ [sku]: 1 });
    await stockOf(shop).deduct({ [sku]: 1 });
    await age(shop, 49);
  }

  test("a pass leaves the work to the replica that has the lock, and needs no SKU's row", async () => {
    await sellTwiceLongAgo('locked');
    const locks = shop.app.get(LockService);
    await locks.withLock('stock-retention', {}, () => locks.detached(() => jobOf(shop).run()));
    expect(await keys()).toHaveLength(2);

    await blockRow(shop.env.DATABASE_URL!, 'locked');
    await jobOf(shop).run();
    expect(jobOf(shop).totals).toEqual({
      rows: { forgotten: 1, packed: 0, folded: 2 },
      failures: 0,
    });
  });

  test('a pass is made without Redis too', async () => {
    await sellTwiceLongAgo('alone');
    const wire = await startProxy(Number(new URL(sharedRedisUrl()).port));
    onTestFinished(() => wire.stop());
    wire.cut();
    const { DATABASE_URL } = shop.env;
    const alone = await startShop('mysql', {
      ...KEEP_TWO_DAYS,
      DATABASE_URL,
      REDIS_URL: wire.route(sharedRedisUrl()),
    });
    onTestFinished(() => alone.stop());
    await jobOf(alone).run();
    expect(await keys()).toHaveLength(1);
  });
});
