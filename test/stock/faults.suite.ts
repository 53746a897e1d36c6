import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { queryDatabase, runCli } from '../../scripts/harness/index.js';
import type { StockCluster } from './cluster.js';
import { type Answer, eventually, type StockClient, times } from './support.js';

export function faults(shop: StockCluster) {
  test.each([
    ['before the database has it', false],
    ['after the database has it', true],
  ])('the connection drops during COMMIT, %s: a retry gives one effect', async (sku, onReply) => {
    await shop.stock({ [sku]: 5 });
    shop.proxy.intercept({ match: /stock_operation.*COMMIT$/s, onReply, action: 'cut' });
    expect((await shop.client(0).deduct({ [sku]: 1 }, { key: sku })).status).toBe(503);
    const retry = await shop.client(1).deduct({ [sku]: 1 }, { key: sku });
    expect(retry).toMatchObject({ status: 201, replayed: onReply });
    expect(await shop.client(1).level(sku)).toEqual([4, 0]);
  });

  test('a replica freezes in mid-transaction: the SKU sells again, and only once', async () => {
    await shop.stock({ frozen: 1 });
    const [replica] = shop.cluster.replicas;
    const locked = shop.proxy.intercept({
      match: 'FOR UPDATE',
      onReply: true,
      action: 'hold',
    });
    const stuck = shop.client(0).deduct({ frozen: 1 }, { key: 'frozen' });
    await locked.hit;
    replica!.freeze();
    onTestFinished(() => replica!.thaw());
    locked.release();

    // Each refusal comes after a wait of seconds, so this counts time without reading a clock.
    const buy = async () => (await shop.client(1).deduct({ frozen: 1 }, { key: 'other' })).status;
    expect([[201], [503, 201]]).toContainEqual((await buy()) === 201 ? [201] : [503, await buy()]);
    replica!.thaw();
    expect((await stuck).status).toBe(503);
    expect((await shop.client(0).deduct({ frozen: 1 }, { key: 'frozen' })).status).toBe(409);
  });

  test('buyers retry by key while everything fails in turn: no unit is lost or sold twice', async () => {
    const { replicas, redis, mysql, databaseUrl, env } = shop.cluster;
    const start = 1_000_000;
    await shop.stock({ x: start, y: start });
    const statuses = new Set<number>();
    const sales: { key: string; id: number; order: Record<string, number> }[] = [];
    let buying = true;

    /** As a client should: the same request to the next replica, until one gives a verdict. */
    async function insist(first: number, send: (stock: StockClient) => Promise<Answer>) {
      for (let attempt = first; ; attempt++) {
        const sent = send(shop.client(attempt)).then(
          (answer) => (statuses.add(answer.status), answer),
        );
        const answer = await Promise.race([sent.catch(() => undefined), sleep(1000)]);
        if (answer && answer.status !== 503) return answer;
        await sleep(50);
      }
    }

    const buyers = times(12, async (n) => {
      const order: Record<string, number> = n % 4 < 2 ? { x: 1 } : { y: 2, x: 1 };
      const way = n % 2 === 0 ? 'deduct' : 'reserve';
      while (buying) {
        const key = randomUUID();
        const { id } = (await insist(n, (stock) => stock[way](order, { key }))).body;
        if (way === 'reserve') await insist(n + 1, (stock) => stock.step(id, 'confirm'));
        sales.push({ key, id, order });
        await sleep(10);
      }
    });
    onTestFinished(() => void (buying = false));
    const sellingGoesOn = () => {
      const target = sales.length + 24;
      return eventually(() => sales.length).toBeGreaterThan(target);
    };

    const faults = [
      () => redis.command('FLUSHALL'),
      () => replicas[1]!.freeze(),
      () => replicas[1]!.thaw(),
      () => redis.kill(),
      () => replicas[2]!.kill(),
      () => Promise.all([redis.restart(), mysql.restart()]),
      () => replicas[2]!.restart(),
    ];
    await sellingGoesOn();
    for (const fault of faults) {
      await fault();
      await sellingGoesOn();
    }
    // The audit must be exact on a shop that is selling.
    const audit = await runCli(['audit'], env);
    buying = false;
    await Promise.all(buyers);

    expect(audit).toMatchObject({ code: 0, output: expect.stringContaining('The audit passed') });
    expect([...statuses].filter((status) => status !== 503).sort()).toEqual([200, 201]);
    for (const sku of ['x', 'y']) {
      const sold = sales.reduce((sum, { order }) => sum + (order[sku] ?? 0), 0);
      expect(await shop.client(1).level(sku)).toEqual([start - sold, 0]);
    }
    const receipts = await queryDatabase(
      databaseUrl,
      'SELECT id, idempotency_key FROM stock_operation',
    );
    const ids = new Map(receipts.map((row) => [row.idempotency_key, row.id]));
    expect(sales.filter(({ key, id }) => ids.get(key) !== id)).toEqual([]);
  });

  test('`audit` fails on a row that was tampered with, and names it', async () => {
    const { databaseUrl, env } = shop.cluster;
    await shop.stock({ tampered: 3 });
    await queryDatabase(databaseUrl, "UPDATE stock_item SET on_hand = 4 WHERE sku = 'tampered'");
    const { code, output } = await runCli(['audit'], env);
    expect(code).toBe(1);
    expect(output).toContain('SKU "tampered": onHand is 4, its ledger says 3.');
    expect(output).toContain('Differences: 1.');
  });

  test('without the database, availability and sales are 503', async () => {
    const ask = async () => (await fetch(`${shop.cluster.url}/availability?sku=x`)).status;
    expect(await ask()).toBe(200);
    await shop.cluster.mysql.kill();
    await eventually(ask).toBe(503);
    expect((await shop.client(1).deduct({ x: 1 })).body.code).toBe('database_unavailable');
  });
}
