import { expect, it } from 'vitest';
import { enter, outcome, probe, settled, until } from './support/steps.js';
import { privateRedis, redisWorld } from './support/world.js';

async function setUp(commandTimeoutMs: number) {
  const servers = await Promise.all([privateRedis(), privateRedis(), privateRedis()]);
  const redlockUrls = servers.map(({ url }) => url);
  const world = redisWorld(redlockUrls[0], { redlockUrls, commandTimeoutMs });
  return { servers, world, a: await world.replica(), b: await world.replica() };
}

it.each(['kill', 'freeze'] as const)('survives a %s of one server, not of two', async (fault) => {
  const { servers, a, b } = await setUp(1000);
  await servers[2][fault]();
  const holder = await enter((work) => a.withLock('x', {}, work));
  expect(await probe(b, 'x')).toBe('lock_busy');
  const waiter = outcome(b.withLock('x', {}, () => {}));
  await holder.finish();
  expect(await waiter).toBe('ok');

  await servers[1][fault]();
  expect(await probe(a, 'x')).toBe('lock_unavailable');
  await Promise.all(servers.map((server) => server.kill()));
});

it('stays exclusive when one server forgets the lock, and is lost when two do', async () => {
  const { servers, world, a, b } = await setUp(30_000);
  const holder = await enter((work) => a.withLock('x', {}, work));
  for (const server of servers) await until(() => server.command('GET', world.key('mutex:x')));
  await servers[0].command('FLUSHALL');
  expect(await probe(b, 'x')).toBe('lock_busy');
  await settled(b);
  expect(await world.leftovers()).toEqual([]);
  await servers[1].command('FLUSHALL');
  expect(await outcome(holder.finish())).toBe('lock_lost');
});

it('keeps fences rising when the server whose clock is ahead dies', async () => {
  const { servers, world, a } = await setUp(30_000);
  const fence = () => a.withLock('x', {}, (hold) => hold.fence);
  const anHourAhead = (Date.now() + 3_600_000) * 1000;
  await servers[1].command('SET', world.key('fence'), anHourAhead);
  await servers[2].kill();
  const first = await fence();
  expect(first).toBeGreaterThan(anHourAhead);

  await Promise.all([servers[1].kill(), servers[2].restart()]);
  await until(async () => (await probe(a, 'y')) === 'ok');
  expect(await fence()).toBeGreaterThan(first);
});

it('undoes an attempt that a frozen majority runs when it thaws', async () => {
  const { servers, a } = await setUp(500);
  await until(async () => (await probe(a, 'warm')) === 'ok');
  const frozen = servers.slice(1);
  for (const server of frozen) server.freeze();
  expect(await probe(a, 'x')).toBe('lock_unavailable');
  for (const server of frozen) server.thaw();
  await until(async () => (await probe(a, 'y')) === 'ok');
  expect(await outcome(a.withLock('x', { waitMs: 10_000 }, () => {}))).toBe('ok');
});

it('does not take an error reply for a busy lock', async () => {
  const { servers, world, a } = await setUp(30_000);
  for (const server of servers) await server.command('HSET', world.key('mutex:x'), 'a', 'b');
  await expect(a.withLock('x', { waitMs: 0 }, () => {})).rejects.toThrow('WRONGTYPE');
});
