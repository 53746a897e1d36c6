import { expect, it } from 'vitest';
import { freePort } from '../../scripts/harness/index.js';
import { probe, until } from './support/steps.js';
import { privateRedis, startLocks } from './support/world.js';

async function watched(redisUrl: string) {
  const changes: string[] = [];
  const locks = await startLocks({
    redisUrl,
    commandTimeoutMs: 500,
    onAvailabilityChange: (available, cause) => changes.push(available ? 'up' : cause!.message),
  });
  return { locks, changes };
}

it.each([
  ['OOM', () => ['CONFIG', 'SET', 'maxmemory', '1'], ['CONFIG', 'SET', 'maxmemory', '0']],
  ['READONLY', (port: number) => ['REPLICAOF', '127.0.0.1', port], ['REPLICAOF', 'NO', 'ONE']],
])(
  'a server that answers %s counts as down, once, until it takes writes',
  async (code, fail, mend) => {
    const redis = await privateRedis();
    const command = ([name, ...args]: (string | number)[]) => redis.command(String(name), ...args);
    const { locks, changes } = await watched(redis.url);
    await command(fail(await freePort()));
    await until(() => changes.length > 0);
    // A new connection gets the same refusal, and is not taken for the server's return.
    const twiceOrMore = new RegExp(`errorstat_${code}:count=(?!1\\s)`);
    await until(async () => twiceOrMore.test(await redis.command('INFO', 'errorstats')));
    expect(await probe(locks, 'x')).toBe('lock_unavailable');

    await command(mend);
    await until(async () => (await probe(locks, 'x')) === 'ok');
    expect(changes).toEqual([expect.stringContaining(code), 'up']);
  },
);

it('a database number that the server lacks is not taken for database 0', async () => {
  const redis = await privateRedis();
  const { locks, changes } = await watched(`${redis.url}/99`);
  expect(await probe(locks, 'x')).toBe('lock_unavailable');
  expect(changes).toEqual([expect.stringContaining('DB index is out of range')]);
  expect(await redis.command('DBSIZE')).toBe(0);
});

it('the loss and the return of one member of a quorum are reported', async () => {
  const servers = await Promise.all([privateRedis(), privateRedis(), privateRedis()]);
  const changes: unknown[] = [];
  await startLocks({
    redlockUrls: servers.map(({ url }) => url),
    onMemberChange: (...change) => changes.push(change),
  });
  await servers[2].kill();
  await servers[2].restart();
  await until(() => changes.length >= 2);
  const { host } = new URL(servers[2].url);
  expect(changes).toEqual([
    [host, false],
    [host, true],
  ]);
});
