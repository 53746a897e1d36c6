import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  type Replica,
  startProxy,
  startReplica,
  type TcpProxy,
} from '../../scripts/harness/index.js';
import { sharedServers } from '../support/servers.js';
import { clientOf } from '../support/shop.js';
import { readContract } from './support/contract.js';
import { send } from './support/http.js';

describe('an outage', () => {
  const token = crypto.randomUUID();
  const links = {} as Record<'redis' | 'database', TcpProxy>;
  let replica: Replica;
  let contract: Awaited<ReturnType<typeof readContract>>;

  beforeAll(async () => {
    const { mysql, redis } = await sharedServers();
    const databaseUrl = await mysql.createDatabase();
    links.redis = await startProxy(redis.port);
    links.database = await startProxy(Number(new URL(databaseUrl).port));
    replica = await startReplica({
      DATABASE_URL: links.database.route(databaseUrl),
      REDIS_URL: links.redis.route(redis.url),
      KEY_PREFIX: `${crypto.randomUUID()}:`,
      ADMIN_TOKEN: token,
    });
    contract = await readContract(replica.url);
  });
  afterAll(async () => {
    await replica.stop();
    await Promise.all(Object.values(links).map((link) => link.stop()));
  });

  /** Every read that takes no parameter, and orders. Returns how the answers were wrong. */
  async function traffic(): Promise<string[]> {
    const { operations, operation, faults } = contract;
    const reads = operations.filter(({ name }) => /^GET [^{]*$/.test(name));
    const asks = [...reads, operation('POST /stock/deductions')].flatMap((each) =>
      Array.from({ length: 3 }, async () => {
        const order = { items: [{ sku: 'tea', quantity: 1 }] };
        const parts = { headers: { 'idempotency-key': crypto.randomUUID() }, body: order };
        return faults(
          each,
          await send(replica.url, each, each.method === 'GET' ? {} : parts, token),
        );
      }),
    );
    return (await Promise.all(asks)).flat();
  }

  const readiness = () =>
    expect.poll(async () => (await clientOf(replica.url).get('/health/ready')).body, {
      timeout: 20_000,
    });

  it.each([
    ['redis', ['warn: Redis is unreachable; going on without it', 'info: Redis is back']],
    ['database', ['error: The database is unreachable', 'info: The database is back']],
  ] as const)('of %s is logged once as it starts and once as it ends', async (name, expected) => {
    // Compiling the contract's schemas stalls this process, and with it the proxies. A replica may
    // rightly take that for an outage, so it is done once, and is over before the log is read.
    await traffic();
    await readiness().toEqual({ status: 'ok', degraded: [] });
    const start = replica.output().length;

    links[name].cut();
    onTestFinished(links[name].heal);
    await readiness().toEqual({
      status: 'degraded',
      degraded: [name],
      problems: [{ dependency: name, cause: expect.any(String), fix: expect.any(String) }],
    });
    expect(await traffic()).toEqual([]);
    const metrics = await clientOf(replica.url, token).get('/metrics');
    expect(metrics.text).toContain(`catalog_degraded{dependency="${name}"} 1`);

    links[name].heal();
    await readiness().toEqual({ status: 'ok', degraded: [] });
    await traffic();

    // An admin write is logged, so once its line is there, all before it have arrived.
    const marker = `after-${name}`;
    await clientOf(replica.url, token).post('/admin/cache/warm').set('x-request-id', marker);
    await replica.waitForOutput(new RegExp(`"requestId":"${marker}".*\n`));
    const lines = replica.output().slice(start).trim().split('\n').slice(0, -1);
    const logged = lines
      .map((line) => JSON.parse(line))
      .map(({ level, msg }) => `${level}: ${msg}`);
    expect(logged).toEqual(expected);
  });
});
