import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { DatabaseClock } from '../../src/platform/database/database-clock.js';
import { DatabaseHealth } from '../../src/platform/database/database-health.js';
import { Database } from '../../src/platform/database/database.js';
import { useShop } from '../support/shop.js';
import { MINUTE } from './support.js';

const shop = useShop('sqlite');

/** On the shop's database, with a clock that can be set, and questions that can be delayed. */
function newClock() {
  const server = { offsetMs: 0, delayMs: 0 };
  const dialect = {
    get nowMs() {
      return `${shop.app.get(Database).nowMs} + ${server.offsetMs}`;
    },
  };
  const probe = (sql: string) =>
    sleep(server.delayMs).then(() => shop.app.get(DatabaseHealth).probe(sql));
  const clock = new DatabaseClock(dialect as any, { probe } as any);
  /** How far ahead it is, with the error of this measurement on the high side. */
  const aheadMs = () => {
    const truth = Date.now() + server.offsetMs;
    return clock.estimate() - truth;
  };
  return { server, clock, aheadMs, read: () => clock['read']() };
}

it('is never behind the database, also once its clock was set', async () => {
  const { server, aheadMs, read } = newClock();
  for (const offsetMs of [0, MINUTE, -MINUTE]) {
    server.offsetMs = offsetMs;
    await read();
    expect(aheadMs()).toBeGreaterThanOrEqual(0);
    expect(aheadMs()).toBeLessThan(MINUTE / 2);
  }
});

it('does not jump ahead when a question is delayed', async () => {
  const { server, clock, read } = newClock();
  for (let round = 0; round < 5; round++) await read();
  const before = clock['boundAt'](0);
  server.delayMs = 300;
  await read();
  expect(clock['boundAt'](0)).toBe(before);
});

it('asks again before it answers from a reading that is over 2 s old', async () => {
  const { server, clock } = newClock();
  await clock.now();
  server.offsetMs = MINUTE;
  clock['askedAt'] -= 2001;
  expect(clock.peek()).toBeUndefined();
  expect(await clock.now()).toBeGreaterThan(Date.now() + MINUTE / 2);
});

it("ignores the replica's wall clock", async () => {
  const { clock } = newClock();
  const realNow = Date.now;
  const fast = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + 60 * MINUTE);
  onTestFinished(() => fast.mockRestore());
  expect(Math.abs((await clock.now()) - realNow())).toBeLessThan(MINUTE);
});
