import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  freePort,
  inProject,
  type MysqlServer,
  queryDatabase,
  type RedisServer,
  startMysql,
  startRedis,
  startReplica,
  tempFolder,
} from '../../scripts/harness/index.js';
import { writeCertificate } from '../support/tls.js';
import { apiOf, forThisTest } from './support.js';

const PASSWORD = `p@ss:/?#%41 &+,'"\\é`;
const ADMIN_TOKEN = 'a-token-for-this-test';

const folder = tempFolder('tls');
const certificate = (name: string) => join(folder.path, `${name}.pem`);
const key = (name: string) => join(folder.path, `${name}.key`);
let mysql: MysqlServer;
let redis: RedisServer;
let redisTlsPort: number;

const databaseUrl = (user: string, host = 'localhost') =>
  `mysql://${user}:${encodeURIComponent(PASSWORD)}@${host}:${mysql.port}/shop`;
const redisUrl = () => `rediss://:${encodeURIComponent(PASSWORD)}@localhost:${redisTlsPort}/3`;
const start = (env: Record<string, string>) => forThisTest(startReplica({ ADMIN_TOKEN, ...env }));

beforeAll(async () => {
  for (const name of ['server', 'stranger']) {
    await writeCertificate(key(name), certificate(name));
  }
  redisTlsPort = await freePort();
  redis = await startRedis({
    password: PASSWORD,
    args: [
      ...['--tls-port', `${redisTlsPort}`, '--tls-auth-clients', 'no'],
      ...['--tls-cert-file', certificate('server'), '--tls-key-file', key('server')],
    ],
  });
  mysql = await startMysql({
    args: [`--ssl-cert=${certificate('server')}`, `--ssl-key=${key('server')}`],
  });
  // `catalog` has the rights that compose gives it, and is refused without TLS.
  await mysql.query(
    `CREATE DATABASE shop;
     CREATE USER catalog IDENTIFIED BY ? REQUIRE SSL;
     CREATE USER plain IDENTIFIED BY ?;
     GRANT ALL ON shop.* TO catalog, plain;`,
    [PASSWORD, PASSWORD],
  );
  await mysql.query(await readFile(inProject('deploy/mysql/grants.sql'), 'utf8'));
});
afterAll(() => Promise.all([mysql?.stop(), redis?.stop(), folder.remove()]));

describe('with special characters in both passwords', () => {
  it('the pool, the binlog reader, the cache and the locks work over verified TLS', async () => {
    const replica = await start({
      DATABASE_URL: databaseUrl('catalog'),
      DATABASE_TLS: 'verify',
      DATABASE_CA_FILE: certificate('server'),
      REDIS_URL: redisUrl(),
      REDIS_CA_FILE: certificate('server'),
      BINLOG: 'true',
    });
    const api = apiOf(replica.url, ADMIN_TOKEN);
    const { id } = await api.create('/users', { username: 'ada', email: 'ada@example.com' });
    const username = async () => (await api.get('/users/list')).body[id].username;
    expect(await username()).toBe('ada');

    await queryDatabase(mysql.url('shop'), "UPDATE user SET username = 'grace'");
    await expect.poll(username, { timeout: 20_000 }).toBe('grace');
    expect((await api.get('/health/ready')).body).toMatchObject({ status: 'ok' });
    expect(await redis.command('INFO', 'keyspace')).toMatch(/^# Keyspace\s+db3:.*\s*$/);
    expect(replica.output()).not.toMatch(/p@ss|p%40ss/);
  });

  it('a user logs in for the first time without TLS', async () => {
    const replica = await start({ DATABASE_URL: databaseUrl('plain') });
    expect((await apiOf(replica.url, ADMIN_TOKEN).get('/users')).status).toBe(200);
  });
});

it('a certificate for localhost does not pass for an IP address', async () => {
  const starting = start({
    DATABASE_URL: databaseUrl('catalog', '127.0.0.1'),
    DATABASE_TLS: 'verify',
    DATABASE_CA_FILE: certificate('server'),
  });
  await expect(starting).rejects.toThrow(
    /ended with 1.*127\.0\.0\.1 is not in the cert.*names the host/s,
  );
});

describe('a certificate from another authority', () => {
  it('stops the start if it is the database', async () => {
    const starting = start({
      DATABASE_URL: databaseUrl('catalog'),
      DATABASE_TLS: 'verify',
      DATABASE_CA_FILE: certificate('stranger'),
    });
    await expect(starting).rejects.toThrow(/ended with 1.*certificate/s);
  });

  it('passes for DATABASE_TLS=required, and makes Redis count as down', async () => {
    const replica = await start({
      DATABASE_URL: databaseUrl('catalog'),
      DATABASE_TLS: 'required',
      REDIS_URL: redisUrl(),
      REDIS_CA_FILE: certificate('stranger'),
    });
    const api = apiOf(replica.url, ADMIN_TOKEN);
    expect((await api.get('/users/list')).status).toBe(200);
    expect((await api.get('/health/ready')).body.degraded).toEqual(['redis']);
    await replica.waitForOutput(/certificate/);
  });
});
