import { describe, expect, it, vi } from 'vitest';
import type { LockService } from '../../src/lock/index.js';
import { enter, nothing, outcome, probe, settled, until } from './support/steps.js';
import { privateRedis, redisWorld, stopTheClock } from './support/world.js';

const healed = (locks: LockService) => until(async () => (await probe(locks, 'any')) === 'ok');
const fenceOf = (locks: LockService) => locks.withLock('x', {}, ({ fence }) => fence);

describe('without Redis', () => {
  it('starts, refuses every primitive, heals, and reports each change once', async () => {
    const redis = await privateRedis();
    await redis.kill();
    const changes: unknown[] = [];
    const locks = await redisWorld(redis.url).replica({
      onAvailabilityChange: (available, cause) => changes.push([available, cause?.message]),
    });
    const calls = [
      locks.withLock('x', {}, nothing),
      locks.withReadLock('x', {}, nothing),
      locks.semaphore('x').give(),
      locks.semaphore('x').tryTake(),
      locks.latch('x').wait(),
    ];
    expect(await Promise.all(calls.map(outcome))).toEqual(calls.map(() => 'lock_unavailable'));
    expect(await locks.withBestEffortLock('x', {}, (hold) => hold ?? 'without')).toBe('without');
    expect(locks.counters()).toMatchObject({ acquired: 0, unavailable: 6 });

    await redis.restart();
    await healed(locks);
    expect(changes).toEqual([
      [false, expect.stringContaining('ECONNREFUSED')],
      [true, undefined],
    ]);
  });

  it('times out once on a frozen server, and undoes what that runs when it thaws', async () => {
    const redis = await privateRedis();
    const world = redisWorld(redis.url);
    const locks = await world.replica({ commandTimeoutMs: 400 });
    await healed(locks);
    await locks.withWriteLock('warm', {}, nothing);
    redis.freeze();
    const calls = [locks.withLock('x', {}, nothing), locks.withWriteLock('x', {}, nothing)];
    await Promise.all(
      calls.map((call) => expect(call).rejects.toThrow('not answer within 400 ms')),
    );
    const turnOfTheLoop = new Promise((resolve) => setImmediate(resolve, 'too slow'));
    expect(await Promise.race([probe(locks, 'y'), turnOfTheLoop])).toBe('lock_unavailable');

    redis.thaw();
    await healed(locks);
    await settled(locks);
    expect(await world.leftovers()).toEqual([]);
  });

  it('fails those that wait, and keeps the result or error of those that hold', async () => {
    const world = redisWorld();
    const { proxy, locks } = await world.proxied();
    const holder = await enter((work) => locks.withLock('x', {}, work));
    const waiters = [1, 2].map(() => outcome(locks.withLock('x', {}, nothing)));
    await world.inQueue('mutex:x');
    const error = new Error('from the work');
    const failing = locks.withLock('y', {}, () => (proxy.cut(), Promise.reject(error)));
    await expect(failing).rejects.toBe(error);
    expect(await Promise.all(waiters)).toEqual(['lock_unavailable', 'lock_unavailable']);
    expect(await outcome(holder.finish())).toBe('ok');

    proxy.heal();
    await healed(locks);
    await settled(locks);
    expect(await world.redis.command('KEYS', world.key('mutex:*'))).toEqual([]);
  });

  it('keeps a hold through an outage shorter than its lease', async () => {
    const { proxy, locks } = await redisWorld().proxied();
    stopTheClock();
    const holder = await enter((work) => locks.withLock('x', {}, work));
    proxy.cut();
    await vi.advanceTimersByTimeAsync(11_000);
    proxy.heal();
    await until(async () => (vi.advanceTimersByTime(50), (await probe(locks, 'y')) === 'ok'));
    for (let step = 0; step < 8; step++) {
      await vi.advanceTimersByTimeAsync(5000);
      await settled(locks);
    }
    expect(await outcome(holder.finish())).toBe('ok');
  });
});

it('keeps fences rising across a flush and a restart, and works after SCRIPT FLUSH', async () => {
  const redis = await privateRedis({ password: 'a p@ssword' });
  const locks = await redisWorld(`${redis.url}/3`).replica();
  const fences = [await fenceOf(locks)];
  await redis.command('FLUSHALL');
  fences.push(await fenceOf(locks));
  await redis.restart();
  await healed(locks);
  fences.push(await fenceOf(locks));
  expect(fences).toEqual([...new Set(fences)].sort((x, y) => x - y));

  const flushScripts = () => redis.command('SCRIPT', 'FLUSH');
  await flushScripts();
  await locks.withLock('x', {}, flushScripts);
  await locks.withWriteLock('x', {}, flushScripts);
  expect([await probe(locks, 'x'), await locks.semaphore('x').give(2)]).toEqual(['ok', 2]);
});

it('names a wrong password as the cause, without showing it', async () => {
  const redis = await privateRedis({ password: 'right' });
  const locks = await redisWorld(redis.url.replace('right', 'mistyped')).replica();
  const error = await locks.withLock('x', {}, nothing).catch((thrown) => thrown);
  expect(error.message).toContain('WRONGPASS');
  expect(JSON.stringify([error.message, error.cause])).not.toContain('mistyped');
});
