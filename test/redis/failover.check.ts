import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { redisEnv, type RedisGroup, startCluster } from '../../scripts/harness/index.js';
import { startRedisCluster, startRedisSentinel } from '../../scripts/harness/index.js';
import { LockService } from '../../src/lock/index.js';
import { hashTag } from '../../src/redis/index.js';
import { type Api, apiOf, tally } from '../deploy/support.js';
import { sharedServers } from '../support/servers.js';
import { owned, until, watch } from './support.js';

const BACK_WITHIN_MS = 15_000;
const lockRoot = ({ address }: RedisGroup) => `shop:${hashTag(address, 'lock')}:`;

async function startLocks({ address }: RedisGroup) {
  // With a lease this long, no renewal finds out that the lock is gone.
  const locks = new LockService({ ...address, keyPrefix: 'shop:', watchdogMs: 600_000 });
  onTestFinished(() => locks.onApplicationShutdown());
  await locks.onModuleInit();
  return locks;
}

/** Reads, orders, and edits that are read back from another replica, until `stop`. */
async function startLoad(apis: Api[]) {
  const [first, second] = apis;
  const units = 1_000_000;
  const sku = await first.stockUp(units);
  const { id } = await first.create('/users', { username: 'ada', email: 'ada@example.com' });
  const outcomes: unknown[] = [];
  let [running, sold, edits] = [true, 0, 0];

  async function repeat(step: () => Promise<unknown>) {
    while (running) outcomes.push(await step().catch(String));
  }
  const loops = apis.flatMap((api) => [
    repeat(async () => (await api.get('/index/catalog.json')).status),
    repeat(async () => (sold++, (await api.order(sku)).status)),
  ]);
  loops.push(
    repeat(async () => {
      const displayName = `v${++edits}`;
      const { status } = await first.send('PATCH', `/users/${id}`, { displayName });
      const { body } = await second.get(`/users/${id}`);
      return body.displayName === displayName ? status : `read ${JSON.stringify(body)}`;
    }),
  );
  onTestFinished(() => void (running = false));
  return async function stop() {
    running = false;
    await Promise.all(loops);
    return { outcomes: tally(outcomes), unitsLost: units - sold - (await first.onHand(sku)) };
  };
}

describe.each([
  ['Sentinel', startRedisSentinel],
  ['Cluster', startRedisCluster],
])('on %s', (_, start) => {
  it.for(['kill', 'freeze'] as const)(
    'to %s the master under load fails no request, and Redis is soon in use again',
    async (fault, { annotate }) => {
      const group = await owned(start({ failAfterMs: 3000 }));
      const env = { ...redisEnv(group.address), KEY_PREFIX: 'shop:', SEED_DEMO: 'true' };
      const shop = await owned(
        startCluster({ ...(await sharedServers()), replicas: 2, nginx: false, env }),
      );
      const apis = shop.replicas.map(({ url }) => apiOf(url, shop.adminToken));
      const master = await group.masterOf(lockRoot(group));
      const stop = await startLoad(apis);
      const degraded = () =>
        Promise.all(apis.map(async (api) => (await api.get('/health/ready')).body.degraded));
      await sleep(1000);

      const struckAt = performance.now();
      await master[fault]();
      await until(async () => (await degraded()).flat().includes('redis'));
      await until(async () => (await degraded()).flat().length === 0, BACK_WITHIN_MS);
      const backAfterMs = Math.round(performance.now() - struckAt);
      expect(backAfterMs).toBeLessThan(BACK_WITHIN_MS);

      // In use means that one replica is served what the other loaded, and both are on the roster.
      const [first, second] = apis;
      await until(async () => {
        await first.invalidateAll();
        await first.get('/products/1');
        const { headers } = await second.get('/products/1');
        return /hit.*redis/.test(headers.get('cache-status')!);
      }, 5000);
      await until(async () => (await first.get('/admin/status')).body.replicas.length === 2, 5000);

      master.thaw();
      await sleep(2000);
      const { outcomes, unitsLost } = await stop();
      await annotate(`back after ${backAfterMs} ms; ${JSON.stringify(outcomes)}`);
      expect(Object.keys(outcomes)).toEqual(['200', '201']);
      expect(unitsLost).toBe(0);
    },
  );

  it('a failover that loses a lock tells its holder, and fences still rise', async () => {
    const group = await owned(start());
    const [holder, rival] = [await startLocks(group), await startLocks(group)];
    const master = await group.masterOf(lockRoot(group));
    // The replica is shut out, so the lock and its fence die with the master.
    await master.command('ACL', 'SETUSER', 'default', '-psync', '-sync');
    await master.command('CLIENT', 'KILL', 'TYPE', 'replica');

    const fences: number[] = [];
    const held = holder.withLock('x', {}, async ({ fence, signal }) => {
      fences.push(fence);
      await master.kill();
      await until(() => signal.aborted);
    });
    await expect(held).rejects.toMatchObject({ code: 'lock_lost' });
    const take = () => rival.withLock('x', { waitMs: 0 }, ({ fence }) => fences.push(fence));
    await until(() => take().catch(() => false));
    expect(fences[1]).toBeGreaterThan(fences[0]);
  });

  it('a planned failover is followed by commands and by the subscription', async () => {
    const group = await owned(start());
    const keyPrefix = lockRoot(group);
    const seen = await watch({ ...group.address, commandTimeoutMs: 1000 }, { keyPrefix });
    const before = await group.masterOf(keyPrefix);
    await group.handOver(before);
    await until(() => seen.failovers > 0);

    const after = await group.masterOf(keyPrefix);
    expect(after).not.toBe(before);
    await until(() => seen.redis.run((client) => client.set(keyPrefix, 'new')).catch(() => false));
    expect(await after.command('GET', keyPrefix)).toBe('new');
    await until(() => after.command('PUBLISH', 'shop:news', 'moved'));
    await until(() => seen.messages.includes('moved'));
    expect(seen.failovers).toBe(1);
  });
});

it('connects while the first Sentinel is frozen', async () => {
  const group = await owned(startRedisSentinel());
  group.sentinels[0].freeze();
  const { redis } = await watch({ ...group.address, commandTimeoutMs: 500 });
  await until(() => redis.available, BACK_WITHIN_MS);
});

it('follows a slot that moves to another master', async () => {
  const group = await owned(startRedisCluster());
  const keyPrefix = lockRoot(group);
  const seen = await watch(group.address, { keyPrefix });
  const from = await group.masterOf(keyPrefix);
  const masters = group.servers.slice(0, 3);
  const to = masters.find((master) => master !== from)!;
  const slot = await from.command<number>('CLUSTER', 'KEYSLOT', keyPrefix);
  const id = await to.command<string>('CLUSTER', 'MYID');
  await to.command('CLUSTER', 'BUMPEPOCH');
  for (const master of [to, ...masters]) {
    await master.command('CLUSTER', 'SETSLOT', slot, 'NODE', id);
  }
  await until(() => to.command('PUBLISH', 'shop:news', 'moved'));
  await until(() => seen.failovers === 1);
});
