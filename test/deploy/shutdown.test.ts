import { expect, it } from 'vitest';
import { isFree, queryDatabase, startCluster, startProxy } from '../../scripts/harness/index.js';
import { sharedServers } from '../support/servers.js';
import { apiOf, forThisTest } from './support.js';

it('on SIGTERM a replica finishes its order, releases its locks and exits with 0', async () => {
  const servers = await sharedServers();
  const wire = await forThisTest(startProxy(servers.mysql.port));
  const cluster = await forThisTest(
    startCluster({
      ...servers,
      replicas: 1,
      nginx: false,
      // A lease this long would outlast the test, so a lock that is gone was released.
      env: (_, { DATABASE_URL }) => ({
        DATABASE_URL: wire.route(DATABASE_URL),
        LOCK_LEASE_MS: '60000',
        BINLOG: 'true',
      }),
    }),
  );
  const replica = cluster.replicas[0]!;
  const api = apiOf(replica.url, cluster.adminToken);
  const sku = await api.stockUp(5);
  const locks = () => cluster.redis.command<string[]>('KEYS', `${cluster.keyPrefix}lock:mutex:*`);

  const inTransaction = wire.intercept({
    match: new RegExp(`stock_item.*${sku}`, 's'),
    action: 'hold',
  });
  const order = api.order(sku);
  await inTransaction.hit;
  expect(await locks()).toHaveLength(1); // The binlog reader's. A lone order takes none.
  replica.signal('SIGTERM');
  await replica.waitUntil(() => isFree(replica.port));
  inTransaction.release();

  expect((await order).status).toBe(201);
  expect(await replica.exited).toBe(0);
  expect(await locks()).toEqual([]);
  const stock = await queryDatabase(cluster.databaseUrl, 'SELECT on_hand FROM stock_item');
  expect(stock).toEqual([{ on_hand: 4 }]);
});
