import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  redisEnv,
  startRedisCluster,
  startRedisProxy,
  startRedisSentinel,
} from '../../scripts/harness/index.js';
import type { RedisGroup } from '../../scripts/harness/index.js';
import { LockService } from '../../src/lock/index.js';
import { hashTag, Script } from '../../src/redis/index.js';
import { startShop } from '../support/shop.js';
import { owned, until, watch } from './support.js';
import { withTls } from '../support/tls.js';

const SET_BOTH_AND_TELL = new Script<number>(`
redis.call('MSET', KEYS[1], 'a', KEYS[2], 'b')
return redis.call('PUBLISH', 'shop:news', ARGV[1])
`);

describe.each([
  ['Sentinel', startRedisSentinel],
  ['Cluster', startRedisCluster],
])('on %s', (_, start) => {
  let group: RedisGroup;
  beforeAll(async () => void (group = await start({ password: 'a p@ss', failAfterMs: 60_000 })));
  afterAll(() => group.stop());
  const ports = () => [...group.servers, ...group.sentinels].map(({ port }) => port);

  it('two replicas share entries, locks and the roster', async () => {
    const env = { ...redisEnv(group.address), SEED_DEMO: 'true', REPLICA_ID: 'a' };
    const a = await owned(startShop('mysql', env));
    const b = await owned(startShop('mysql', { ...a.env, REPLICA_ID: 'b' }));
    await a.anyone.get('/products/1').expect(200);
    await b.anyone.get('/products/1').expect('cache-status', /hit.*redis/);
    const { body } = await a.admin.get('/admin/status');
    expect(body.replicas).toMatchObject(['a', 'b'].map((id) => ({ id, degraded: [] })));
    const { acquired, unavailable } = a.app.get(LockService).counters();
    expect([acquired > 0, unavailable]).toEqual([true, 0]);
  });

  it('sends the name in a rediss:// URL to every server', async () => {
    const { names, secured, redisOptions } = await withTls(ports());
    const { redisUrl, sentinels, sentinelName, clusterNodes } = group.address;
    const { problems } = await watch({
      redisUrl: redisUrl.replace('redis:', 'rediss:').replace('127.0.0.1', 'localhost'),
      sentinels: sentinels?.map(secured),
      sentinelName,
      clusterNodes: clusterNodes?.map(secured),
      redisOptions,
    });
    expect([problems, ...names]).toEqual([[], 'localhost']);
  });

  it('runs a script on two keys, whose PUBLISH counts and reaches the subscriber', async () => {
    const keyPrefix = `shop:${hashTag(group.address, 'lock')}:`;
    const { redis, messages, problems } = await watch(group.address, { keyPrefix });
    const keys = [`${keyPrefix}one`, `${keyPrefix}two`];
    expect(await redis.run(SET_BOTH_AND_TELL.with(keys, ['hello']))).toBe(1);
    await until(() => messages.length > 0);
    expect({ messages, problems }).toEqual({ messages: ['hello'], problems: [] });
  });

  it('does not repeat a command whose reply was lost, and comes back', async () => {
    const proxy = await owned(startRedisProxy({ address: group.address, ports: ports() }));
    const seen = await watch(proxy.address);
    proxy.intercept({ match: 'shop:count', onReply: true, action: 'cut' });
    await expect(seen.redis.run((client) => client.incr('shop:count'))).rejects.toThrow('lost');
    await until(() => seen.redis.available);
    expect(await seen.redis.run((client) => client.get('shop:count'))).toBe('1');
    expect(seen.failovers).toBe(0);
  });

  it('needs no URL', async () => {
    const { problems } = await watch({
      ...group.address,
      redisUrl: undefined,
      redisOptions: { password: 'a p@ss' },
    });
    expect(problems).toEqual([]);
  });

  it('spreads keys without a hash tag over all masters', async () => {
    const { redis } = await watch(group.address);
    const used = new Set<unknown>();
    for (const key of [...'abcdefghijkl'].map((name) => `shop:${name}`)) {
      await redis.run((client) => client.multi().set(key, key).pexpire(key, 60_000).exec());
      const master = await group.masterOf(key);
      expect(await master.command('GET', key)).toBe(key);
      used.add(master);
    }
    expect(used.size).toBe(group.servers.length / 2);
  });
});
