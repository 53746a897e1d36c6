import { Logger } from '@nestjs/common';
import { expect, it, onTestFinished, vi } from 'vitest';
import { begin, enter, nothing, outcome, until } from './support/steps.js';
import { redisWorld } from './support/world.js';

it('counts and reports a renewal and a release that failed', async () => {
  const world = redisWorld();
  const onError = vi.fn();
  const locks = await world.replica({ onError });
  const holder = await enter((work) => locks.withLock('x', { watchdogMs: 3000 }, work));
  // GET fails on a hash, which replaces the lock in one step.
  await world.redis.command('HSET', world.key('hash'), 'a', 'b');
  await world.redis.command('RENAME', world.key('hash'), world.key('mutex:x'));
  await until(() => onError.mock.calls.length > 0);
  const renewals = onError.mock.calls.length;
  expect(await outcome(holder.finish())).toBe('ok');
  expect(onError.mock.calls.length).toBeGreaterThan(renewals);
  expect(onError.mock.lastCall![0].message).toContain('WRONGTYPE');
  expect(locks.counters().errors).toBe(onError.mock.calls.length);
});

it('logs, if there is no hook, the error reply that best-effort work went on after', async () => {
  const world = redisWorld();
  const warn = vi.spyOn(Logger.prototype, 'warn').mockImplementation(nothing);
  onTestFinished(() => warn.mockRestore());
  const locks = await world.replica({ onError: undefined });
  await world.redis.command('HSET', world.key('mutex:x'), 'a', 'b');
  expect(await locks.withBestEffortLock('x', {}, (hold) => hold ?? 'without')).toBe('without');
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('WRONGTYPE'));
});

it('skips a slow Redis for best-effort work, waiting or new, and for no other', async () => {
  const world = redisWorld();
  const problems: unknown[] = [];
  const onProblem = (problem: any) => problems.push(problem?.kind);
  const { proxy, locks } = await world.proxied({ slowMs: 50, onProblem });
  const other = await world.replica();
  const holder = await enter((work) => other.withLock('x', {}, work));
  const waiters = [1, 2].map(() => begin((work) => locks.withBestEffortLock('x', {}, work)));
  await world.inQueue('mutex:x');
  proxy.delay(150);
  await until(() => problems.at(-1) === 'slow');

  expect(await Promise.all(waiters.map(({ entered }) => entered))).toEqual([undefined, undefined]);
  expect(await locks.withBestEffortLock('y', {}, (hold) => hold)).toBeUndefined();
  expect(await locks.withLock('y', {}, ({ fence }) => fence)).toBeGreaterThan(0);
  await Promise.all([holder, ...waiters].map(({ finish }) => finish()));
});
