import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Cluster,
  queryDatabase,
  type RedisServer,
  startRedis,
  startReplica,
} from '../../scripts/harness/index.js';
import type { Context } from '../support/index.js';
import { ENDLESS_QUOTA, openSale, PER_CUSTOMER, runningNow, type Sale } from './sale.js';

/** Three processes with a sale that never sells out: the service, or the usual recipe. */
export interface Seller {
  servers: { url: string }[];
  token: string;
  redis: RedisServer;
  sale: Sale;
  /** Resolves once no order is on its way to the database. */
  settled(): Promise<void>;
  storedKeys(): Promise<Set<string>>;
}

async function keysIn(databaseUrl: string, table: string): Promise<Set<string>> {
  const rows = await queryDatabase(databaseUrl, `SELECT idempotency_key FROM ${table}`);
  return new Set(rows.map((row) => String(row.idempotency_key)));
}

export async function theService(cluster: Cluster): Promise<Seller> {
  return {
    servers: cluster.replicas,
    token: cluster.serviceToken,
    redis: cluster.redis,
    sale: await openSale(cluster, 'on-sale', ENDLESS_QUOTA),
    // Only the orders that wrk left unanswered.
    settled: () => sleep(200),
    storedKeys: () => keysIn(cluster.databaseUrl, 'stock_operation'),
  };
}

/** It has a Redis of its own, started with `redisArgs`, and a database on the service's server. */
export async function theRecipe(
  context: Context,
  { mysql, replicas }: Cluster,
  redisArgs: string[] = [],
): Promise<Seller> {
  const databaseUrl = await mysql.createDatabase();
  await queryDatabase(
    databaseUrl,
    `CREATE TABLE recipe_order (id BIGINT AUTO_INCREMENT PRIMARY KEY,
      idempotency_key VARCHAR(255) UNIQUE, customer VARCHAR(255), sku VARCHAR(255), quantity INT)`,
  );
  const redis = await context.own(startRedis({ args: redisArgs }));
  const terms = { ...runningNow(), remaining: ENDLESS_QUOTA, perCustomer: PER_CUSTOMER };
  await redis.command('HSET', 'sale:1', ...Object.entries(terms).flat());

  const env = { DATABASE_URL: databaseUrl, REDIS_URL: redis.url };
  const options = {
    entry: 'bench/sales/recipe-server.ts',
    execArgv: ['--import', import.meta.resolve('tsx')],
  };
  const starts = replicas.map((_, index) =>
    context.own(startReplica({ ...env, STORES_ORDERS: index === 0 ? 'true' : undefined }, options)),
  );
  return {
    servers: await Promise.all(starts),
    token: 'unchecked',
    redis,
    sale: { id: 1, sku: 'on-sale' },
    settled: () => redis.waitUntil(async () => (await redis.command('LLEN', 'orders')) === 0),
    storedKeys: () => keysIn(databaseUrl, 'recipe_order'),
  };
}
