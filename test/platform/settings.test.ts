import { readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCli, startReplica } from '../../scripts/harness/index.js';
import { parseSettings } from '../../src/platform/config/settings.js';
import { freshDatabase } from '../support/servers.js';
import { clientOf } from '../support/shop.js';

const REDIS_URL = 'redis://127.0.0.1:1';

test.each([
  [{ PORT: 'eighty' }, /PORT: expected a whole number/],
  [{ SEED_DEMO: 'maybe' }, /SEED_DEMO: expected true or false/],
  [{ CURRENCY: 'dollars' }, /CURRENCY: expected an ISO 4217 code/],
  [{ SERVICE_TOKEN: 'a-long-enough-token,short' }, /SERVICE_TOKEN: expected at least 16/],
  [{ DATABASE_URL: 'postgres://db/shop' }, /DATABASE_URL: expected mysql:/],
  [{ DATABASE_URL: 'mysql://db/shop?ssl=true' }, /DATABASE_TLS sets TLS/],
  [{ DATABASE_URL: 'mysql://u:100%@db/shop' }, /percent-encoded/],
  [{ DATABASE_URL: 'mysql://db/shop' }, /ADMIN_TOKEN: required/],
  [{ REDIS_URL, REDLOCK_URLS: `${REDIS_URL},${REDIS_URL}` }, /REDLOCK_URLS: expected an odd/],
  [{ REDIS_URL, REDLOCK_URLS: Array(3).fill(REDIS_URL).join() }, /REDLOCK_URLS: expected each/],
  [{ REDIS_URL, REDIS_CA_FILE: 'package.json' }, /REDIS_CA_FILE: needs a rediss:/],
  [{ DATABASE_CA_FILE: '.' }, /DATABASE_CA_FILE: expected the path of an existing file/],
  [{ BINLOG: 'true' }, /BINLOG: needs DATABASE_URL/],
  [{ PORT: '-1', LOG_LEVEL: 'loud' }, /PORT.*\n.*LOG_LEVEL/],
])('%j is refused by name', (env, message) => {
  expect(() => parseSettings(env)).toThrow(message);
});

test('an empty setting is an unset one', () => {
  expect(parseSettings({ PORT: '', REDIS_URL: '', ADMIN_TOKEN: '' })).toEqual(parseSettings({}));
});

test('a wrong password stops the start, and is not printed', async () => {
  const url = Object.assign(new URL(await freshDatabase()), { password: 'not-the-password' });
  const { code, output } = await runCli([], {
    DATABASE_URL: url.href,
    ADMIN_TOKEN: 'x'.repeat(16),
  });
  expect(code).toBe(1);
  expect(output).toMatch(/DATABASE_URL: Access denied/);
  expect(output).not.toContain(url.password);
});

test('on SQLite the admin token is made once, kept private, and never logged', async () => {
  const replica = await startReplica();
  try {
    const [, file] = await replica.waitForOutput(/admin token is in ([^"]+)/);
    const token = readFileSync(file, 'utf8').trim();
    expect(statSync(file).mode & 0o077).toBe(0);
    expect(replica.output()).not.toContain(token);
    await replica.restart();
    await clientOf(replica.url, token).get('/users').expect(200);
  } finally {
    await replica.stop();
  }
});

test('a folder that cannot be made is named', async () => {
  const { code, output } = await runCli([], { DATA_DIR: '/dev/null/data' });
  expect([code, output]).toEqual([1, expect.stringContaining('Cannot write to DATA_DIR')]);
});

test('`audit` needs a database that exists, and no token', async () => {
  expect(await runCli(['audit'])).toEqual({
    code: 1,
    output: expect.stringContaining('Set DATABASE_URL or DATA_DIR'),
  });
  expect(await runCli(['audit'], { DATABASE_URL: await freshDatabase() })).toMatchObject({
    code: 0,
  });
});
