import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { redisClient, startProxy, startRedis } from '../../scripts/harness/index.js';
import { MAX_OWED } from '../../src/redis/redis-connection.js';
import { RedisConnection, type RedisConnectionOptions } from '../../src/redis/index.js';
import { sharedRedisUrl } from '../support/servers.js';
import { owned, until, watch } from './support.js';
import { withTls } from '../support/tls.js';

const stall = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const ping = (redis: RedisConnection) => redis.run((client) => client.ping());

async function proxied() {
  const proxy = await owned(startProxy(redisClient(sharedRedisUrl()).port));
  return { proxy, redisUrl: proxy.route(sharedRedisUrl()) };
}

it.each<[RedisConnectionOptions, string]>([
  [{}, 'One of redisUrl'],
  [{ sentinels: ['a:1'] }, 'sentinels and sentinelName'],
  [{ sentinels: ['a:1'], sentinelName: 'm', clusterNodes: ['a:1'] }, 'exclude each other'],
  [{ redisUrl: 'redis://a:b:c' }, 'redisUrl must be'],
  [{ clusterNodes: [] }, 'clusterNodes must be a list'],
  [{ clusterNodes: ['a:70000'] }, 'clusterNodes must be a list'],
  [{ clusterNodes: ['a:1'], redisUrl: 'redis://a/2' }, 'only number 0'],
  [{ redisUrl: 'redis://a', slowMs: NaN }, 'slowMs'],
])('refuses the options %j', (options, message) => {
  expect(() => new RedisConnection(options, { keyPrefix: '' })).toThrow(message);
});

it('sends the name in a rediss:// URL, and checks the certificate against it', async () => {
  const { host, port } = new URL(sharedRedisUrl());
  const { names, secured, redisOptions } = await withTls([Number(port)]);
  const redisUrl = `rediss://${secured(host)}`;
  const named = await watch({ redisUrl: redisUrl.replace('127.0.0.1', 'localhost'), redisOptions });
  expect([named.problems, ...names]).toEqual([[], 'localhost']);
  const { problems } = await watch({ redisUrl, redisOptions });
  expect(problems[0]?.error.message).toMatch(/does not match certificate/);
});

it('takes an error reply for an answer', async () => {
  const { redis, problems } = await watch({ redisUrl: sharedRedisUrl() });
  await expect(redis.run((client) => client.call('NONSENSE'))).rejects.toThrow('unknown command');
  expect([redis.available, problems]).toEqual([true, []]);
});

it('does not blame Redis for a pause of its own process', async () => {
  const { redis } = await watch({ redisUrl: sharedRedisUrl(), commandTimeoutMs: 500 });
  await until(() => redis.available);
  await new Promise(setImmediate);
  const reply = ping(redis);
  stall(700);
  expect(await reply).toBe('PONG');
});

it('after an outage, subscribes again and sends what it owes, up to a limit', async () => {
  const server = await owned(startRedis());
  const { redis, errors, messages } = await watch({ redisUrl: server.url });
  const { client } = redis;
  await server.kill();
  await until(() => !redis.available);
  const owe = () => redis.runEventually((client) => client.incr('shop:sent'));
  await Promise.allSettled(Array.from({ length: MAX_OWED + 2 }, owe));
  expect(errors.filter((error) => error.startsWith('Dropped'))).toHaveLength(2);

  await server.restart();
  await until(() => redis.available);
  expect(await redis.run((client) => client.get('shop:sent'))).toBe(`${MAX_OWED}`);
  await until(() => server.command('PUBLISH', 'shop:news', 'again'));
  await until(() => messages.length > 0);
  expect(messages).toEqual(['again']);
  expect(redis.client).toBe(client);
});

describe('a slow Redis', () => {
  it('is skipped by work that can do without it, and used again once it is quick', async () => {
    const { proxy, redisUrl } = await proxied();
    const optional = await watch({ redisUrl }, { skipWhenSlow: true });
    const needed = await watch({ redisUrl });
    proxy.delay(200);
    await until(() => optional.redis.slow && needed.redis.slow);
    await expect(ping(optional.redis)).rejects.toThrow('more than 50 ms');
    expect(await ping(needed.redis)).toBe('PONG');

    proxy.delay(0);
    await until(() => !optional.redis.slow);
    expect(await ping(optional.redis)).toBe('PONG');
    expect(optional.problems.map((problem) => problem?.kind)).toEqual(['slow', undefined]);
  });

  it('is not what one late reply, or a stalled event loop, is taken for', async () => {
    const { proxy, redisUrl } = await proxied();
    const { redis, problems } = await watch({ redisUrl });
    const late = proxy.intercept({ match: 'shop:probe', onReply: true, action: 'hold' });
    await late.hit;
    await sleep(200);
    late.release();
    // The proxy runs on this loop too, so by a stopwatch every reply now takes over 60 ms.
    for (let turn = 0; turn < 40; turn++) {
      stall(60);
      await new Promise(setImmediate);
    }
    await ping(redis);
    expect(problems).toEqual([]);
  });
});
