import { afterAll, beforeAll, expect, it } from 'vitest';
import { startRedis, type RedisServer } from '../../scripts/harness/index.js';
import { startExample } from './support/example.js';
import { outcome, until } from './support/steps.js';

let redis: RedisServer;
let a: Awaited<ReturnType<typeof startExample>>;
let b: typeof a;

beforeAll(async () => {
  redis = await startRedis();
  const env = { REDIS_URL: redis.url };
  [a, b] = await Promise.all([startExample(env), startExample(env)]);
});
afterAll(() => Promise.all([a, b, redis].map((server) => server?.stop())));

const keyExists = (name: string, exists = 1) =>
  until(async () => (await redis.command('EXISTS', `example:lock:${name}`)) === exists);

it('holds the mutex in turn, and answers 409 when the lease runs out first', async () => {
  const stays = await Promise.all([a, b, a, b].map((copy) => copy.get('/hello?holdMs=30')));
  stays.sort((x, y) => x.enteredAt - y.enteredAt);
  for (const [i, stay] of stays.slice(1).entries()) {
    expect(stay.enteredAt).toBeGreaterThanOrEqual(stays[i].leftAt);
  }
  const late = await a.get('/hello?holdMs=20000&leaseMs=50');
  expect(late).toMatchObject({ status: 409, code: 'lock_lost' });
});

it('reads on one copy what the other was writing', async () => {
  const writing = a.get('/write?holdMs=800');
  await keyExists('read-write:value');
  const [write, read] = await Promise.all([writing, b.get('/read')]);
  expect(read.enteredAt).toBeGreaterThanOrEqual(write.leftAt);
  expect([write.value, read.value]).toEqual([1, 1]);
});

it('takes on one copy the permits given on the other, but none for a client that left', async () => {
  expect(await a.get('/reduce?permits=1&waitMs=0')).toMatchObject({ status: 409 });
  const leaving = new AbortController();
  const abandoned = outcome(a.get('/reduce', leaving.signal));
  await keyExists('line:semaphore:spaces');
  leaving.abort();
  await Promise.all([abandoned, keyExists('line:semaphore:spaces', 0)]);

  const taking = a.get('/reduce?permits=2');
  expect(await b.get('/add?permits=3')).toEqual({ status: 200, available: 3 });
  expect(await taking).toEqual({ status: 200, available: 1 });
});

it('opens the door after the last has gone', async () => {
  const door = a.get('/lockDoor?count=2');
  await keyExists('latch:door');
  expect(await b.get('/go')).toEqual({ status: 200, count: 1 });
  const beforeLast = Date.now();
  expect(await b.get('/go')).toEqual({ status: 200, count: 0 });
  expect((await door).openedAt).toBeGreaterThanOrEqual(beforeLast);
});

it('answers 400 to a bad number, and 503 without Redis', async () => {
  const refusal = await a.get('/add?permits=1.5');
  expect([refusal.status, String(refusal.message)]).toEqual([
    400,
    expect.stringMatching(/permits/),
  ]);
  await redis.kill();
  expect(await a.get('/hello')).toMatchObject({ status: 503, code: 'lock_unavailable' });
});
