import { afterAll, beforeAll, beforeEach, expect } from 'vitest';
import {
  type Cluster,
  startCluster,
  startProxy,
  startRedis,
  startMysql,
} from '../../scripts/harness/index.js';
import type { TcpProxy } from '../../scripts/harness/index.js';
import { clientOf } from '../support/shop.js';
import { stockClient, type StockClient } from './support.js';

export interface StockCluster {
  cluster: Cluster;
  /** Between the first replica and the database. */
  proxy: TcpProxy;
  clients: [StockClient, StockClient, StockClient];
  /** Takes the replicas in turn. */
  client(index: number): StockClient;
  /** Creates a product with these SKUs and quantities, and returns its id. */
  stock(quantities: Record<string, number>): Promise<number>;
}

/** Three processes on servers of their own, for the enclosing `describe`. */
export function useCluster(): StockCluster {
  const setup = {} as StockCluster;
  const started: { stop(): Promise<unknown> }[] = [];
  beforeAll(async () => {
    // Ids that are not consecutive, as in a replication group.
    const args = ['--auto-increment-increment=7'];
    const [mysql, redis] = await Promise.all([startMysql({ args }), startRedis()]);
    const proxy = await startProxy(mysql.port);
    started.push(mysql, redis, proxy);
    const cluster = await startCluster({
      mysql,
      redis,
      nginx: false,
      env: (index, { DATABASE_URL }) =>
        index === 0 ? { DATABASE_URL: proxy.route(DATABASE_URL) } : {},
    });
    started.unshift(cluster);
    const clients = cluster.replicas.map(({ url }) => stockClient(url, cluster.serviceToken));
    async function stock(quantities: Record<string, number>) {
      const variants = Object.keys(quantities).map((sku) => ({ sku, price: '1' }));
      const product = { name: variants[0]!.sku, variants };
      const admin = clientOf(cluster.url, cluster.adminToken);
      const { body } = await admin.post('/products').send(product).expect(201);
      expect((await clients[0]!.count(quantities)).status).toBe(201);
      return body.id as number;
    }
    Object.assign(setup, { cluster, proxy, clients, stock, client: (n: number) => clients[n % 3] });
  });
  beforeEach(({ onTestFailed }) =>
    onTestFailed(() => {
      const lines = setup.cluster.replicas.flatMap((replica) => replica.output().split('\n'));
      console.log(lines.filter((line) => /"level":"(warn|error)"/.test(line)).join('\n'));
    }),
  );
  afterAll(async () => {
    for (const server of started) await server.stop();
  });
  return setup;
}
