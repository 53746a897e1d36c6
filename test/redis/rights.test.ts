import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { inProject, type RedisServer, startRedis } from '../../scripts/harness/index.js';
import { startReplica } from '../../scripts/harness/index.js';
import { Script } from '../../src/redis/index.js';
import { owned, until, watch } from './support.js';

let server: RedisServer;
let users = 0;
beforeAll(async () => void (server = await startRedis()));
afterAll(() => server.stop());

async function userWith(rules: string) {
  const name = `user${++users}`;
  const allow = (more: string) => server.command('ACL', 'SETUSER', name, ...more.split(/\s+/));
  await allow(`on >secret ${rules}`);
  return { redisUrl: server.url.replace('//', `//${name}:secret@`), allow };
}

it.each([
  ['~* &* +@all -@scripting', 'run scripts', '+eval +evalsha', '+@scripting'],
  ['~other:* &* +@all', 'use our keys', '~<key prefix>*', '~shop:*'],
  ['~* &other:* +@all', 'use our channels', '&<key prefix>*', '&shop:*'],
])('a user with %s is reported, with the fix, until mended', async (rules, cause, fix, mend) => {
  const { redisUrl, allow } = await userWith(rules);
  const { redis, problems } = await watch({ redisUrl });
  expect(problems).toMatchObject([
    { kind: 'denied', cause: expect.stringContaining(cause), fix: expect.stringContaining(fix) },
  ]);
  expect(redis.available).toBe(true);
  await allow(mend);
  await until(() => problems.length > 1);
  expect(problems.slice(1)).toEqual([undefined]);
});

it.each([
  ['~* &* +@all -time', `redis.call('TIME')`, 'run a command'],
  ['~* &shop:news +@all', `redis.call('PUBLISH', 'shop:other', '')`, 'use our channels'],
  ['~shop:probe &* +@all', `redis.call('GET', 'shop:other')`, 'use our keys'],
])('a user with %s is reported once a script is denied', async (rules, lua, cause) => {
  const { redis, problems } = await watch({ redisUrl: (await userWith(rules)).redisUrl });
  await expect(redis.run(new Script(lua).with([]))).rejects.toThrow();
  expect(problems).toMatchObject([{ cause: expect.stringContaining(cause) }]);
});

it('a server without EVAL is reported', async () => {
  const { url } = await owned(startRedis({ args: ['--rename-command', 'EVAL', ''] }));
  const { problems } = await watch({ redisUrl: url });
  expect(problems).toMatchObject([{ cause: 'Redis has scripts turned off' }]);
});

it('the service serves without its rights, says why, and is well with those in the docs', async () => {
  const { redisUrl, allow } = await userWith('~* &* +@all -@scripting');
  const replica = await owned(startReplica({ REDIS_URL: redisUrl, SEED_DEMO: 'true' }));
  const ready = async () => (await fetch(`${replica.url}/health/ready`)).json() as Promise<any>;
  expect(await ready()).toMatchObject({
    status: 'degraded',
    degraded: ['redis'],
    problems: [{ cause: 'Our Redis user may not run scripts', fix: expect.stringMatching(/eval/) }],
  });
  expect((await fetch(`${replica.url}/categories`)).status).toBe(200);
  expect(replica.output().match(/Redis denies what we need.*/g)).toHaveLength(1);
  expect(replica.output()).not.toContain('secret');

  const docs = await readFile(inProject('docs/redis.md'), 'utf8');
  await allow(`reset ${/^ACL SETUSER catalog (.*)$/m.exec(docs)![1]}`.replace(/>\S+/, '>secret'));
  await until(async () => (await ready()).degraded.length === 0);
  await server.command('ACL', 'LOG', 'RESET');
  expect((await fetch(`${replica.url}/products?limit=3`)).status).toBe(200);
  expect(await server.command('KEYS', 'catalog:cache:*')).not.toEqual([]);
  expect(await server.command('ACL', 'LOG')).toEqual([]);
});
