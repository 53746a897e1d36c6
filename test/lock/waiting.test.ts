import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { redisClient } from '../../scripts/harness/index.js';
import { sharedRedisLayout } from '../support/servers.js';
import { begin, enter, nothing, outcome, pause, probe, settled, until } from './support/steps.js';
import { describeStores, redisWorld, stopTheClock } from './support/world.js';

describeStores('waiting', (setUp) => {
  it('hands over by a wake-up, with no timer', async () => {
    const { a, b, world } = await setUp();
    stopTheClock();
    const holder = await enter((work) => a.withLock('x', {}, work));
    const waiter = outcome(b.withLock('x', {}, nothing));
    await world.inQueue('mutex:x');
    await holder.finish();
    expect(await waiter).toBe('ok');
    expect(b.counters().waited).toBe(1);
  });

  it('ends a bounded wait at its deadline, also behind another waiter', async () => {
    const { a, b, world } = await setUp();
    stopTheClock();
    const holder = await enter((work) => a.withLock('x', {}, work));
    const patient = b.withLock('x', {}, nothing);
    let ended;
    void outcome(b.withLock('x', { waitMs: 100 }, nothing)).then((code) => (ended = code));
    await world.inQueue('mutex:x');
    await vi.advanceTimersByTimeAsync(99);
    await settled(b);
    expect(ended).toBeUndefined();
    await vi.advanceTimersByTimeAsync(1);
    await until(() => ended!);
    expect(ended).toBe('lock_busy');
    expect(b.counters().waitMs).toBe(100);
    await Promise.all([holder.finish(), patient]);
  });

  it('serves in order of arrival: a replica that releases does not jump the others', async () => {
    const { a, b, world } = await setUp();
    const order: string[] = [];
    const holder = await enter((work) => a.withLock('x', {}, work));
    const other = b.withLock('x', {}, () => order.push('other'));
    await world.inQueue('mutex:x');
    await pause(2);
    const again = holder.finish();
    const own = a.withLock('x', {}, () => order.push('own'));
    await Promise.all([other, again, own]);
    expect(order).toEqual(['other', 'own']);
  });

  it('keeps a turn at A for a waiter that still lacks B, so that it is not starved', async () => {
    const { a, b, world } = await setUp();
    const holderOfA = await enter((work) => a.withLock('A', {}, work));
    const holderOfB = await enter((work) => a.withLock('B', {}, work));
    const both = begin((work) => b.withLock(['A', 'B'], {}, work));
    await world.inQueue('mutex:A');
    await pause(2);
    await holderOfA.finish();
    expect(await probe(a, 'A')).toBe('lock_busy');
    await holderOfB.finish();
    await both.finish();
  });

  it('never lets overlapping sets of names in together', async () => {
    const { a, b } = await setUp();
    const call = fc.record({
      names: fc.shuffledSubarray(['p', 'q', 'r', 's'], { minLength: 1 }),
      locks: fc.constantFrom(0, 1),
      waitMs: fc.constantFrom(0, 2, undefined, undefined),
    });
    const property = fc.asyncProperty(fc.array(call, { minLength: 8 }), async (calls) => {
      const inside = new Set<string>();
      const results = calls.map(async ({ names, locks, waitMs }) => {
        const held = [a, b][locks]!.withLock(names, { waitMs }, async () => {
          expect(names.filter((name) => inside.has(name))).toEqual([]);
          names.forEach((name) => inside.add(name));
          await pause(1);
          names.forEach((name) => inside.delete(name));
        });
        expect(waitMs === undefined ? ['ok'] : ['ok', 'lock_busy']).toContain(await outcome(held));
      });
      await Promise.all(results);
    });
    await fc.assert(property, { seed: 3, numRuns: 15 });
  });

  it('serves 10,000 waiters in order, of which one at a time asks the store', async () => {
    const { a, world } = await setUp();
    const holder = await enter((work) => a.withLock('x', {}, work));
    const order: number[] = [];
    const calls = Array.from({ length: 10_000 }, (_, i) =>
      a.withLock('x', {}, () => order.push(i)),
    );
    await world.inQueue('mutex:x', 1);
    await Promise.all([holder.finish(), ...calls]);
    expect(order).toEqual(calls.map((_, i) => i));
    expect(await world.leftovers()).toEqual([]);
  });
});

it('is woken by a release that comes before it has heard that it must wait', async () => {
  const world = redisWorld();
  const [a, { proxy, locks: b }] = [await world.replica(), await world.proxied()];
  const holder = await enter((work) => a.withLock('x', {}, work));
  stopTheClock();
  const refusal = proxy.intercept({ match: 'mutex:x', onReply: true, action: 'hold' });
  const wakeUp = proxy.intercept({ match: 'message', direction: 'reply', action: 'hold' });
  const waiter = outcome(b.withLock('x', {}, nothing));
  await refusal.hit;
  await holder.finish();
  await wakeUp.hit;
  wakeUp.release();
  await pause(20);
  refusal.release();
  expect(await waiter).toBe('ok');
});

it('gets in though its wake-up is lost with the subscriber, and subscribes again', async () => {
  const world = redisWorld();
  const [a, { proxy, locks: b }] = [await world.replica(), await world.proxied()];
  const channelsAt = (url: string) =>
    redisClient(url).command('PUBSUB', 'CHANNELS', world.key('*'));
  const subscribers = async () =>
    (await Promise.all(sharedRedisLayout().masterUrls.map(channelsAt))).flat().length;
  const holder = await enter((work) => a.withLock('x', {}, work));
  const waiter = outcome(b.withLock('x', {}, nothing));
  await world.inQueue('mutex:x');
  const wakeUp = proxy.intercept({ match: 'message', direction: 'reply', action: 'cut' });
  // With the channel, which ends in 24 hex digits: a client also subscribes to the Sentinels.
  const channel = world.key('wake:');
  const match = `subscribe\r\n$${channel.length + 24}\r\n${channel}`;
  const resubscription = proxy.intercept({ match, action: 'hold' });
  await holder.finish();
  await Promise.all([wakeUp.hit, resubscription.hit]);
  expect([await waiter, await subscribers()]).toEqual(['ok', 1]);
  resubscription.release();
  await until(async () => (await subscribers()) === 2);
});

it('keeps a free lock for the first waiter, whose replica has yet to hear of it', async () => {
  const world = redisWorld();
  const [a, { proxy, locks: b }] = [await world.replica(), await world.proxied()];
  const holder = await enter((work) => a.withLock('x', {}, work));
  const slow = outcome(b.withLock('x', {}, nothing));
  await world.inQueue('mutex:x');
  proxy.blackhole();
  await pause(2);
  await holder.finish();
  expect(await probe(a, 'x')).toBe('lock_busy');
  proxy.heal();
  expect(await slow).toBe('ok');
});
