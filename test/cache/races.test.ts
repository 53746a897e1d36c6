import { beforeEach, expect, test, vi } from 'vitest';
import { sharedMysql } from '../support/servers.js';
import { times } from '../support/steps.js';
import { type Node, useRig } from './support.js';

// Each race is put in order by holding a chunk in a proxy, or by stopping a process.
const rig = useRig(sharedMysql);
let id = 0;

beforeEach(async () => {
  const user = { username: `user${id}`, email: `${id}@example.com`, displayName: 'old' };
  id = (await rig.nodes[0].http.post('/users').send(user).expect(201)).body.id;
});

const write = async ({ http }: Node, displayName: string) =>
  http.patch(`/users/${id}`).send({ displayName }).expect(200);
const read = async ({ http }: Node) =>
  (await http.get('/users/list').expect(200)).body[id].displayName;
const readAll = () => Promise.all(rig.nodes.map(read));
// A small one: the proxies run in this process, and while it builds hundreds of requests the
// replicas take their silence for an outage. Crowds are tested where there is no proxy.
const crowd = () => Promise.all(times(8, readAll));
const all = (value: string) => [value, value, value];
const redisKey = async () => (await rig.redis.command<string[]>('KEYS', '*:cache:*.*:users'))[0];
const holdLoad = ({ toDatabase }: Node) =>
  toDatabase.intercept({ match: 'AS displayName', onReply: true, action: 'hold' });

test('readers on three replicas cost one load, and leave no lock behind', async () => {
  const [a, ...others] = rig.nodes;
  const selects = await rig.selectsDuring('user', async () => {
    const load = holdLoad(a);
    const first = read(a);
    await load.hit;
    const tries = others.map(({ toRedis }) =>
      toRedis.intercept({ match: 'mutex:cache:users', action: 'hold' }),
    );
    const queued = Promise.all(tries.map((attempt) => attempt.hit.then(attempt.release)));
    void queued.then(load.release);
    await Promise.all([first, crowd()]);
  });
  expect(selects).toHaveLength(1);
  // Two replicas took the lock only to find the entry at their second look.
  await vi.waitFor(async () => {
    const keys = await rig.redis.command<string[]>('KEYS', '*cache:users*');
    const types = await Promise.all(keys.map((key) => rig.redis.command('TYPE', key)));
    expect(types).not.toContain('string');
  });
});

test('without Redis they cost one load for each replica', async () => {
  for (const { toRedis } of rig.nodes) toRedis.cut();
  const selects = await rig.selectsDuring('user', crowd);
  expect(selects).toHaveLength(3);
});

test('a loader that is held after its read cannot undo a write', async () => {
  const [a, b] = rig.nodes;
  const load = holdLoad(a);
  const before = read(a);
  await load.hit;
  await write(b, 'new');
  const after = readAll();
  load.release();
  expect(await before).toBe('old');
  expect(await after).toEqual(all('new'));
});

test('nor can a copy that is on its way from Redis into memory', async () => {
  const [a, b] = rig.nodes;
  await read(b);
  const copy = a.toRedis.intercept({ direction: 'reply', match: '"displayName"', action: 'hold' });
  const before = read(a);
  await copy.hit;
  await write(b, 'new');
  copy.release();
  await before;
  expect(await readAll()).toEqual(all('new'));
});

test('of two write-through writers, the slower one does not leave its value', async () => {
  const [a, b] = rig.nodes;
  const commit = a.toDatabase.intercept({ match: 'COMMIT', onReply: true, action: 'hold' });
  const slow = write(a, 'first');
  await commit.hit;
  await write(b, 'second');
  commit.release();
  expect((await slow).body.displayName).toBe('first');
  for (const { http } of rig.nodes) {
    await http
      .get(`/users/${id}`)
      .expect(200, /"second"/)
      .expect('Cache-Status', /hit/);
  }
});

test('a replica that was frozen through a write gives the new value first', async () => {
  const [a, b] = rig.nodes;
  await readAll();
  a.process.freeze();
  await write(b, 'new');
  const first = read(a);
  a.process.thaw();
  expect(await first).toBe('new');
});

test('a poll whose answer was delayed past a write is not relied on', async () => {
  const [a, b] = rig.nodes;
  await readAll();
  await b.http.post('/admin/cache/invalidate').send({ tags: ['user:999999'] });
  await read(b);
  const poll = a.toDatabase.intercept({ match: 'FROM cache_tag', onReply: true, action: 'hold' });
  const before = read(a);
  await poll.hit;
  a.process.freeze();
  poll.release();
  await write(b, 'new');
  const after = read(a);
  a.process.thaw();
  await before;
  expect(await after).toBe('new');
});

test.each(['cut', 'blackhole'] as const)('a writer with no Redis (%s) is heard', async (fault) => {
  await readAll();
  rig.nodes[0].toRedis[fault]();
  await write(rig.nodes[0], 'new');
  expect(await readAll()).toEqual(all('new'));
});

test('a writer killed right after its commit still voids the old value', async () => {
  const [a, b, c] = rig.nodes;
  await readAll();
  const commit = a.toDatabase.intercept({ match: 'COMMIT', onReply: true, action: 'drop' });
  const lost = write(a, 'new').catch(() => 'no answer');
  await commit.hit;
  await a.process.kill();
  expect(await lost).toBe('no answer');
  // A write that changes nothing takes one freshness window, which is the promised bound.
  await b.http.delete('/users/999999').expect(404);
  expect([await read(b), await read(c)]).toEqual(['new', 'new']);
  await a.process.restart();
});

test('an old snapshot of Redis does not bring the old value back', async () => {
  await read(rig.nodes[0]);
  await rig.redis.command('SAVE');
  await write(rig.nodes[0], 'new');
  await rig.redis.restart();
  await rig.heal();
  expect(await rig.redis.command('GET', await redisKey())).toContain('"old"');
  expect(await readAll()).toEqual(all('new'));
});

test('Redis may be flushed in the middle of a write', async () => {
  const [a] = rig.nodes;
  const commit = a.toDatabase.intercept({ match: 'COMMIT', action: 'hold' });
  const writing = write(a, 'new');
  await commit.hit;
  await rig.redis.command('FLUSHALL');
  expect(await readAll()).toEqual(all('old'));
  commit.release();
  await writing;
  expect(await readAll()).toEqual(all('new'));
});

test('when the loading replica dies, one other takes over', async () => {
  const [a, b, c] = rig.nodes;
  const load = holdLoad(a);
  read(a).catch(() => undefined);
  await load.hit;
  await a.process.kill();
  const selects = await rig.selectsDuring('user', () => Promise.all([read(b), read(c)]));
  expect(selects).toHaveLength(1);
  load.release();
  await a.process.restart();
});

test('an id that was a cached 404 is served as soon as it is created', async () => {
  const next = `/users/${id + 1}`;
  const ask = (status: number) =>
    Promise.all(rig.nodes.map(({ http }) => http.get(next).expect(status)));
  expect(await rig.selectsDuring('user', () => ask(404).then(() => ask(404)))).toHaveLength(1);
  await rig.nodes[0].http.post('/users').send({ username: 'next', email: 'next@example.com' });
  await ask(200);
});

test.each<[string, (key: string, stored: string) => (string | number)[][]]>([
  ['noise', (key) => [['SET', key, '{"not":"ours"', 'EX', 60]]],
  ['a changed body', (key, stored) => [['SET', key, stored.replaceAll('old', 'bad'), 'EX', 60]]],
  ['a cut-off body', (key, stored) => [['SET', key, stored.slice(0, -9), 'EX', 60]]],
  ['no expiry', (key) => [['PERSIST', key]]],
  [
    'a list',
    (key) => [
      ['DEL', key],
      ['RPUSH', key, 'x'],
    ],
  ],
])('%s in Redis is a miss', async (_, damage) => {
  const [a, b, c] = rig.nodes;
  await read(a);
  const key = await redisKey();
  for (const [name, ...args] of damage(key, await rig.redis.command('GET', key))) {
    await rig.redis.command(name as string, ...args);
  }
  await b.http.get('/users/list').expect('Cache-Status', /miss/);
  expect(await read(b)).toBe('old');
  await c.http.get('/users/list').expect('Cache-Status', /hit; detail=redis/);
});

test('a copy in memory expires no later than the entry in Redis that it came from', async () => {
  const [a, b] = rig.nodes;
  await read(a);
  const key = await redisKey();
  await rig.redis.command('PEXPIRE', key, 500);
  await rig.sql("UPDATE user SET display_name = 'new' WHERE id = ?", [id]);
  await read(b);
  await vi.waitFor(async () => expect(await rig.redis.command('EXISTS', key)).toBe(0), 5000);
  expect(await read(b)).toBe('new');
});
