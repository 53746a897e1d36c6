import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { redisClient, startProxy, type TcpProxy } from '../../scripts/harness/index.js';
import { sharedRedisUrl } from '../support/servers.js';
import { startShop, useShop, type Shop } from '../support/shop.js';
import { eventually } from '../support/steps.js';

const statusOf = async (shop: Shop) => (await shop.admin.get('/admin/status').expect(200)).body;
const idsSeenBy = async (shop: Shop) => (await statusOf(shop)).replicas.map(({ id }: any) => id);
describe('/admin/status without Redis', () => {
  const shop = useShop('sqlite', { REPLICA_ID: 'alone' });

  it('reports the one replica', async () => {
    const replicas = [{ id: 'alone', degraded: [] }];
    expect(await statusOf(shop)).toMatchObject({ answeredBy: 'alone', redis: 'none', replicas });
  });
});

describe('/admin/status in a cluster', () => {
  const first = useShop('mysql', { REPLICA_ID: 'replica-9' });
  const redis = redisClient(sharedRedisUrl());
  const key = (name: string) => `${first.env.KEY_PREFIX}status:${name}`;
  let second: Shop;
  let link: TcpProxy;

  beforeAll(async () => {
    link = await startProxy(redis.port);
    const own = { REPLICA_ID: 'replica-10', REDIS_URL: link.route(redis.url) };
    second = await startShop('mysql', { ...first.env, ...own });
  });
  afterAll(async () => {
    await second.stop();
    await link.stop();
  });

  it('lists every replica, whichever is asked', async () => {
    for (const shop of [first, second]) {
      expect(await statusOf(shop)).toMatchObject({ answeredBy: shop.env.REPLICA_ID, redis: 'up' });
      expect(await idsSeenBy(shop)).toEqual(['replica-9', 'replica-10']);
    }
  });

  it('carries the counters of a replica that nobody asks', async () => {
    const before = (await statusOf(second)).replicas[1].cache;
    for (let i = 0; i < 3; i++) await second.service.get('/users/list').expect(200);
    await eventually(async () => (await statusOf(first)).replicas[1].cache).toMatchObject({
      loads: before.loads + 1,
      reads: { memory: before.reads.memory + 2 },
    });
  });

  it('leaves out a value that is not a report', async () => {
    await redis.command('HSET', key('reports'), 'torn', '{"id":', 'foreign', '{"id":"x"}');
    expect(await idsSeenBy(first)).toEqual(['replica-9', 'replica-10']);
    await redis.command('HDEL', key('reports'), 'torn', 'foreign');
  });

  it('answers for itself without Redis, drops off the list, and returns', async () => {
    link.cut();
    await eventually(() => statusOf(second)).toMatchObject({
      redis: 'down',
      replicas: [{ id: 'replica-10', degraded: ['redis'] }],
    });

    // Its report has at most five seconds left. Spend them on Redis's clock instead of ours.
    await redis.command('ZINCRBY', key('deadlines'), -5000, 'replica-10');
    expect(await idsSeenBy(first)).toEqual(['replica-9']);

    link.heal();
    await eventually(() => idsSeenBy(first)).toEqual(['replica-9', 'replica-10']);
  });

  it('forgets a replica as it stops, and keeps no key for ever', async () => {
    await second.app.close();
    expect(await idsSeenBy(first)).toEqual(['replica-9']);
    for (const name of ['reports', 'deadlines']) {
      expect(await redis.command('PTTL', key(name))).toBeGreaterThan(0);
    }
  });
});
