import { setTimeout as sleep } from 'node:timers/promises';
import { startCluster, startProxy, startRedis } from '../../scripts/harness/index.js';
import { median, type Context, type Row } from '../support/index.js';
import { asAdmin } from './menu.js';

const MISSES = 200;

export const slowRedisMethod = `A miss is a page of products that nobody has asked for, on one replica whose Redis is behind
a proxy: the median of ${MISSES} in turn, taken once readiness says that Redis is degraded.`;

export async function slowRedis(context: Context): Promise<Row[]> {
  const redis = await context.own(startRedis());
  const proxy = await context.own(startProxy(redis.port));
  const env = { REDIS_URL: proxy.route(redis.url), SEED_DEMO: 'true' };
  const shop = await context.own(startCluster({ redis, replicas: 1, nginx: false, env }));

  /** Returns how many seconds it took. */
  async function untilDegraded(wanted: boolean): Promise<number> {
    const start = performance.now();
    await shop.replicas[0]!.waitUntil(async () => {
      const body = (await (await fetch(`${shop.url}/health/ready`)).json()) as {
        degraded: string[];
      };
      return body.degraded.includes('redis') === wanted;
    });
    return (performance.now() - start) / 1000;
  }

  async function missMs(): Promise<number> {
    await asAdmin(shop, 'POST', '/admin/cache/invalidate', { all: true });
    const times = [];
    for (let limit = 1; limit <= MISSES; limit++) {
      const start = performance.now();
      const response = await fetch(`${shop.url}/products?limit=${limit}`);
      await response.arrayBuffer();
      times.push(performance.now() - start);
      if (!response.ok || response.headers.get('cache-status')?.includes('hit')) {
        throw new Error(`Page ${limit} was not a miss`);
      }
    }
    return median(times);
  }

  await missMs();
  proxy.cut();
  await untilDegraded(true);
  const baseline = { name: 'Redis dead', value: await missMs() };
  proxy.heal();

  const rows: Row[] = [];
  for (const delayMs of [100, 900]) {
    await untilDegraded(false);
    proxy.delay(delayMs);
    const noticed = await untilDegraded(true);
    // Each of the replica's connections finds out by its own probe, up to a second apart.
    await sleep(1200);
    const value = await missMs();
    rows.push(
      {
        name: `A miss, Redis ${delayMs} ms slow`,
        value,
        unit: 'ms',
        baseline,
        target: { atMost: 2 },
        detail: delayMs === 100,
      },
      {
        name: `Until Redis ${delayMs} ms slow is noticed`,
        value: noticed,
        unit: 's',
        detail: true,
      },
    );
    proxy.delay(0);
  }
  return rows;
}
