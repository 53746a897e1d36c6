import type { Response } from 'supertest';
import { expect, onTestFinished, test } from 'vitest';
import { queryDatabase } from '../../scripts/harness/index.js';
import { clientOf, type Shop } from '../support/shop.js';
import { eventually, times } from '../support/steps.js';
import type { StockCluster } from './cluster.js';
import { blockRow, rowIsAwaited, statementWaits, tally } from './support.js';

export function races(shop: StockCluster) {
  test('one unit, 50 buyers: exactly one wins', async () => {
    await shop.stock({ last: 1 });
    const answers = await Promise.all(times(50, (n) => shop.client(n).deduct({ last: 1 })));
    expect(tally(answers)).toEqual({ 201: 1, 409: 49 });
    expect(await shop.client(0).level('last')).toEqual([0, 0]);
  });

  test('[A, B] against [B, A], and each alone: no failure, and exact totals', async () => {
    await shop.stock({ A: 1000, B: 1000 });
    const orders: Record<string, number>[] = [{ A: 1, B: 2 }, { B: 1, A: 2 }, { A: 1 }, { B: 1 }];
    const buyers = times(24, async (n) => {
      for (let round = 0; round < 10; round++) {
        expect((await shop.client(n).deduct(orders[n % 4]!)).status).toBe(201);
      }
    });
    await Promise.all(buyers);
    for (const sku of ['A', 'B']) expect(await shop.client(0).level(sku)).toEqual([760, 0]);
  });

  test('release, release, confirm and expiry race: one outcome, and the units move once', async () => {
    await shop.stock({ raced: 30 });
    const [stock] = shop.clients;
    const { databaseUrl } = shop.cluster;
    const made = await Promise.all(times(30, () => stock.reserve({ raced: 1 })));
    const ids: number[] = made.map(({ body }) => body.id);
    const unblock = await blockRow(databaseUrl, 'raced');
    const racing = ids.map((id) =>
      Promise.all(
        ['release', 'release', 'confirm'].map((step, n) => shop.client(id + n).step(id, step)),
      ),
    );
    await rowIsAwaited(databaseUrl, 'raced');
    const overdue = ids.slice(0, 10);
    await queryDatabase(
      databaseUrl,
      'UPDATE stock_reservation SET expires_at = 0 WHERE id IN (?)',
      [overdue],
    );
    const reads = overdue.map((id) => shop.client(id).get(`reservations/${id}`));
    await unblock();
    await Promise.all(reads);

    let sold = 0;
    for (const [at, answers] of (await Promise.all(racing)).entries()) {
      const status = (await stock.get(`reservations/${ids[at]}`)).body.status;
      const expected = status === 'confirmed' ? [409, 409, 200] : [200, 200, 409];
      expect(answers.map((answer) => answer.status)).toEqual(expected);
      expect(status === 'expired').toBe(at < 10);
      sold += Number(status === 'confirmed');
    }
    const [endings] = await queryDatabase(
      databaseUrl,
      `SELECT COUNT(*) AS moves, COUNT(DISTINCT operation_id) AS reservations FROM stock_movement WHERE sku = 'raced' AND reserved_delta < 0`,
    );
    expect(endings).toEqual({ moves: 30, reservations: 30 });
    expect(await stock.level('raced')).toEqual([30 - sold, 0]);
  });

  /** Sends an order to the first replica, and stops it just short of its commit. */
  async function uncommitted(way: 'deduct' | 'reserve', sku: string, key = sku) {
    const commit = shop.proxy.intercept({ match: /stock_operation.*COMMIT$/s, action: 'hold' });
    let answered = false;
    const [stock] = shop.clients;
    const answer = stock[way]({ [sku]: 1 }, { key }).finally(() => (answered = true));
    await commit.hit;
    return () => {
      expect(answered, 'answered before the commit').toBe(false);
      commit.release();
      return answer;
    };
  }

  test('the turn is passed on once a batch has its rows', async () => {
    await shop.stock({ passed: 1 });
    const turns = () => shop.cluster.redis.command<string[]>('KEYS', '*:mutex:stock-turn');
    const unblock = await blockRow(shop.cluster.databaseUrl, 'passed');
    const waiting = shop.proxy.intercept({ match: 'MAX_EXECUTION_TIME', action: 'hold' });
    const sale = shop.client(0).deduct({ passed: 1 });
    await waiting.hit;
    expect(await turns()).toHaveLength(1);
    await unblock();
    const commit = shop.proxy.intercept({ match: /stock_operation.*COMMIT$/s, action: 'hold' });
    waiting.release();
    await commit.hit;
    await eventually(turns).toEqual([]);
    commit.release();
    expect((await sale).status).toBe(201);
  });

  test('a count of many SKUs gets its turn while they all sell', async () => {
    const shelf = Object.fromEntries(times(600, (n) => [`shelf-${n}`, 1000]));
    await shop.stock(shelf);
    let selling = true;
    const buyers = times(12, async (n) => {
      while (selling) {
        const sku = `shelf-${Math.floor(Math.random() * 600)}`;
        expect((await shop.client(n).deduct({ [sku]: 1 })).status).toBe(201);
      }
    });
    const counts = [];
    for (let n = 0; n < 3; n++) counts.push(await shop.client(n).count(shelf));
    selling = false;
    await Promise.all(buyers);
    expect(tally(counts)).toEqual({ 201: 3 });
  });

  test('holds that fall due together are expired by one replica, once', async () => {
    const { databaseUrl, replicas, adminToken } = shop.cluster;
    await shop.stock({ due: 300 });
    const holds = await Promise.all(
      times(300, (n) => shop.client(n).reserve({ due: 1 }, { reference: 'due' })),
    );
    expect(tally(holds)).toEqual({ 201: 300 });
    async function expiries() {
      const totals = { applied: 0, replayed: 0 };
      for (const { url } of replicas) {
        const { body } = await clientOf(url, adminToken).get('/admin/status');
        const { expire } = body.replicas.find(({ id }: any) => id === body.answeredBy).stock
          .operations;
        totals.applied += expire.applied;
        totals.replayed += expire.replayed;
      }
      return totals;
    }
    const before = await expiries();
    // The first replica to sweep stops at its commit, so the others find the same holds due.
    replicas.slice(1).forEach((replica) => replica.freeze());
    onTestFinished(() => replicas.forEach((replica) => replica.thaw()));
    const commit = shop.proxy.intercept({ match: /'expiry'.*COMMIT$/s, action: 'hold' });
    await queryDatabase(
      databaseUrl,
      "UPDATE stock_reservation SET expires_at = 1 WHERE reference = 'due'",
    );
    await commit.hit;
    const statements = await shop.cluster.mysql.statementsDuring(databaseUrl, async () => {
      replicas.forEach((replica) => replica.thaw());
      const sweeps =
        "SELECT COUNT(*) AS n FROM mysql.general_log WHERE argument LIKE 'SELECT id, expires_at%'";
      await eventually(async () => (await shop.cluster.mysql.query(sweeps))[0]!.n).toBeGreaterThan(
        2,
      );
    });
    commit.release();
    expect(statements.filter((sql) => sql.includes('FOR UPDATE'))).toEqual([]);
    await eventually(expiries).toEqual({ ...before, applied: before.applied + 300 });
  });

  // The turn has been passed on, so only the row lock is left to stop an oversell.
  test('a buyer of a unit whose sale is about to commit is refused', async () => {
    await shop.stock({ going: 1 });
    const finish = await uncommitted('deduct', 'going');
    const second = shop.client(1).deduct({ going: 1 });
    await rowIsAwaited(shop.cluster.databaseUrl, 'going');
    expect([(await finish()).status, (await second).status]).toEqual([201, 409]);
  });

  test('one key on two replicas at once, for the last unit: both get the same 201', async () => {
    await shop.stock({ twin: 1 });
    const finish = await uncommitted('deduct', 'twin');
    const second = shop.client(1).deduct({ twin: 1 }, { key: 'twin' });
    await rowIsAwaited(shop.cluster.databaseUrl, 'twin');
    const first = await finish();
    expect(first).toMatchObject({ status: 201, replayed: false });
    expect(await second).toMatchObject({ status: 201, replayed: true, body: first.body });
  });

  test('one key on two replicas at once, for different SKUs: the slower gets 422', async () => {
    await shop.stock({ left: 1, right: 1 });
    const finish = await uncommitted('deduct', 'left', 'shared');
    const quicker = await shop.client(1).deduct({ right: 1 }, { key: 'shared' });
    expect([quicker.status, (await finish()).status]).toEqual([201, 422]);
    expect(await shop.client(0).level('left')).toEqual([1, 0]);
  });

  /** Sends an admin request to the second replica, and returns once it waits for the SKU's row. */
  async function waitingFor(sku: string, send: (admin: Shop['admin']) => PromiseLike<Response>) {
    const { replicas, adminToken, databaseUrl } = shop.cluster;
    const answer = Promise.resolve(send(clientOf(replicas[1]!.url, adminToken)));
    await statementWaits(databaseUrl, `%stock_item%'${sku}'%FOR UPDATE`);
    return () => answer;
  }

  test('a product is not deleted under a reservation that is about to commit', async () => {
    const id = await shop.stock({ leaving: 1 });
    const finish = await uncommitted('reserve', 'leaving');
    const removal = await waitingFor('leaving', (admin) => admin.delete(`/products/${id}`));
    expect([(await finish()).status, (await removal()).body.code]).toEqual([201, 'sku_reserved']);
  });

  test('a change of policy does not undo a sale that is about to commit', async () => {
    const id = await shop.stock({ changing: 1 });
    const finish = await uncommitted('deduct', 'changing');
    const variants = [{ sku: 'changing', price: '1', inventoryPolicy: 'continue' }];
    const change = await waitingFor('changing', (admin) =>
      admin.patch(`/products/${id}`).send({ variants }),
    );
    expect([(await finish()).status, (await change()).status]).toEqual([201, 200]);
    expect(await shop.client(0).level('changing')).toEqual([0, 0]);
  });
}
