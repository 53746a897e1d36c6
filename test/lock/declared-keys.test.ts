import { Redis } from 'ioredis';
import { expect, it, onTestFinished } from 'vitest';
import { begin, enter, nothing, outcome, settled, until } from './support/steps.js';
import { privateRedis, redisWorld } from './support/world.js';

it('no script touches a key that it was not given, as Redis Cluster requires', async () => {
  const { url } = await privateRedis();
  const world = redisWorld(url);
  const [a, b] = [await world.replica(), await world.replica()];
  const monitor = await new Redis(url, { lazyConnect: true }).monitor();
  onTestFinished(() => monitor.disconnect());
  const [touched, undeclared] = [new Set<string>(), new Set<string>()];
  let declared: string[] = [];
  monitor.on('monitor', (_, [name, ...args]: string[], source: string) => {
    if (source !== 'lua') return void (declared = args.slice(2, 2 + Number(args[1])));
    if (name!.startsWith('PUB')) return;
    for (const key of args.filter((arg) => arg.startsWith(world.key('')))) {
      (declared.includes(key) ? touched : undeclared).add(key);
    }
  });

  for (const [method, queue] of [
    ['withLock', 'mutex:x'],
    ['withBestEffortLock', 'mutex:x'],
    ['withWriteLock', 'read-write:x'],
    ['withPermits', 'permits:x'],
  ] as const) {
    const holder = await enter((work) => a[method]('x', { limit: 1 }, work));
    await outcome(b[method]('x', { limit: 1, waitMs: 5 }, nothing));
    await settled(b);
    const waiter = begin((work) => b[method]('x', { limit: 1 }, work));
    await world.inQueue(queue);
    await Promise.all([holder.finish(), waiter.finish()]);
  }
  await a.latch('x').trySet(1);
  const waiting = [b.semaphore('x').take(), b.latch('x').wait()];
  await Promise.all([world.inQueue('semaphore:x'), world.inQueue('latch:x')]);
  await Promise.all([a.semaphore('x').give(), a.latch('x').countDown(), ...waiting]);

  await a.withLock(['y', 'last'], {}, nothing);
  await until(() => touched.has(world.key('mutex:last')));
  expect([...undeclared]).toEqual([]);
});
