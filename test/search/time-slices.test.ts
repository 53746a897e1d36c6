import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Overload } from '../../src/platform/overload.js';
import { TimeSlices } from '../../src/search/time-slices.js';

let now: number;
let overload: Overload;
let slices: TimeSlices;
const costing = (ms: number) => slices.run(() => void (now += ms));

beforeEach(() => {
  now = 0;
  vi.useFakeTimers({ toFake: ['setTimeout', 'setImmediate'] });
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  overload = new Overload();
  slices = new TimeSlices(overload);
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

it('runs a few queries in each turn of the event loop, and passes on their errors', async () => {
  const queries = Array.from({ length: 7 }, () => costing(2));
  const failing = slices.run(() => JSON.parse('{'));
  expect(now).toBe(0);
  vi.runOnlyPendingTimers();
  expect(now).toBe(6);
  vi.runOnlyPendingTimers();
  expect(now).toBe(12);
  vi.runOnlyPendingTimers();
  await Promise.all([...queries, expect(failing).rejects.toThrow(SyntaxError)]);
});

it('pauses after a costly query, and refuses one that has waited too long', async () => {
  const outcomes = Promise.allSettled([costing(1500), costing(2001), costing(1)]);
  vi.advanceTimersByTime(1499);
  expect(now).toBe(1500);
  vi.runAllTimers();
  expect(await outcomes).toMatchObject([{}, {}, { reason: { code: 'overloaded' } }]);
  expect([now, overload.totals]).toEqual([3501, { search_queue: 1 }]);
});
