import { expect, onTestFinished, test } from 'vitest';
import { queryDatabase, runCli } from '../../scripts/harness/index.js';
import { eventually } from '../support/steps.js';
import type { StockCluster } from './cluster.js';
import { OUTCOMES, Traffic } from './traffic/traffic.js';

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
    // Only a batch that has its row sends this, whereas any job may lock a row of its own.
    const write = shop.proxy.intercept({ match: /stock_operation.*COMMIT$/s, action: 'drop' });
    const stuck = shop.client(0).deduct({ frozen: 1 }, { key: 'frozen' });
    await write.hit;
    replica!.freeze();
    onTestFinished(() => replica!.thaw());

    // Each refusal comes after a wait of seconds, so this counts time without reading a clock.
    const buy = async () => (await shop.client(1).deduct({ frozen: 1 }, { key: 'other' })).status;
    expect([[201], [503, 201]]).toContainEqual((await buy()) === 201 ? [201] : [503, await buy()]);
    replica!.thaw();
    expect((await stuck).status).toBe(503);
    expect((await shop.client(0).deduct({ frozen: 1 }, { key: 'frozen' })).status).toBe(409);
  });

  test('every operation is retried by key while everything fails in turn: none is lost or doubled', async () => {
    const { replicas, redis, mysql, env } = shop.cluster;
    const traffic = new Traffic(shop.cluster, { shoppers: 12, skus: 3 });
    await traffic.prepare();
    let goesOn = true;
    const running = traffic.run(() => goesOn);
    onTestFinished(() => void (goesOn = false));
    function sellingGoesOn() {
      const target = traffic.operations + 100;
      return Promise.race([running, eventually(() => traffic.operations).toBeGreaterThan(target)]);
    }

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
    await eventually(() => [...traffic.outcomes.keys()].sort()).toEqual(OUTCOMES.toSorted());
    goesOn = false;
    await running;

    expect(audit).toMatchObject({ code: 0, output: expect.stringContaining('The audit passed') });
    expect(await traffic.check()).toEqual({
      lost: [],
      unanswered: [],
      miscounted: [],
      oversold: [],
    });
  }, 120_000);

  test('`audit` fails on a total, a level and a sale that were tampered with, and names them', async () => {
    const { databaseUrl, env } = shop.cluster;
    await shop.stock({ tampered: 3 });
    // The level and the sale are left from the test above.
    await queryDatabase(
      databaseUrl,
      `UPDATE stock_item SET on_hand = 4 WHERE sku = 'tampered';
       UPDATE stock_level SET on_hand = on_hand + 1 WHERE sku = 'traffic-0' AND location = 'north';
       UPDATE stock_sale_total SET sold = sold - 1 WHERE sku = 'traffic-sale'`,
    );
    const { code, output } = await runCli(['audit'], env);
    expect(code).toBe(1);
    expect(output).toContain('SKU "tampered": onHand is 4, its ledger says 3.');
    expect(output).toContain('SKU "traffic-0", location "north": onHand is');
    expect(output).toMatch(/SKU "traffic-sale", flash sale \d+: sold is/);
    expect(output).toContain('Differences: 3.');
  });

  test('without the database, availability and sales are 503', async () => {
    const ask = async () => (await fetch(`${shop.cluster.url}/availability?sku=frozen`)).status;
    expect(await ask()).toBe(200);
    await shop.cluster.mysql.kill();
    await eventually(ask).toBe(503);
    expect((await shop.client(1).deduct({ frozen: 1 })).body.code).toBe('database_unavailable');
  });
}
