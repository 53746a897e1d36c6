import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { redisEnv, startProxy, type TcpProxy } from '../../scripts/harness/index.js';
import { CacheCounters } from '../../src/cache/index.js';
import { Database } from '../../src/platform/database/database.js';
import { apiOf, tally, times } from '../deploy/support.js';
import { sharedMysql, startOwnRedis } from '../support/servers.js';
import { clientOf, startShop, type Shop } from '../support/shop.js';
import { eventually, gate } from '../support/steps.js';
import { issue, statusOn } from './support.js';

/** Keeps every replica busy with a token, so that each has a fresh poll when it is revoked. */
async function expectRevocationToHold(replicas: Shop[]) {
  for (const writer of [...replicas, ...replicas]) {
    const { id, token } = await issue(writer, 'stock:read');
    const askAll = () => Promise.all(replicas.map((each) => statusOn(each, token)));
    expect(await askAll()).toEqual(replicas.map(() => 200));
    let answered = false;
    const traffic = (async () => {
      while (!answered) await askAll();
    })();
    const { status } = await writer.admin.delete(`/admin/tokens/${id}`);
    answered = true;
    const [statuses] = await Promise.all([askAll(), traffic]);
    expect([status, statuses]).toEqual([204, replicas.map(() => 401)]);
  }
}

test('on SQLite, no process accepts a token once its revocation is answered', async () => {
  const first = await startShop('sqlite');
  onTestFinished(first.stop);
  const second = await startShop('sqlite', first.env);
  onTestFinished(second.stop);
  await expectRevocationToHold([first, second]);
});

describe('two replicas on MySQL', () => {
  let redis: Awaited<ReturnType<typeof startOwnRedis>>;
  /** Between `second` and the database. */
  let link: TcpProxy;
  let first: Shop;
  let second: Shop;

  beforeAll(async () => {
    redis = await startOwnRedis();
    link = await startProxy((await sharedMysql()).port);
    first = await startShop('mysql', { ...redisEnv(redis.address), LOG_LEVEL: 'silent' });
    const DATABASE_URL = link.route(first.env.DATABASE_URL!);
    second = await startShop('mysql', { ...first.env, DATABASE_URL, DATABASE_POOL_SIZE: '2' });
  });
  afterAll(async () => {
    await Promise.all([first.stop(), second.stop()]);
    await Promise.all([link.stop(), redis.stop()]);
  });

  test('neither accepts a token once its revocation is answered', () =>
    expectRevocationToHold([first, second]));

  test('unknown tokens cost no query and no entry each, and Redis has no part in the check', async () => {
    const { token } = await issue(first, 'metrics');
    const cacheWork = () => ({ ...second.app.get(CacheCounters).reads });
    const before = cacheWork();
    const statements = await (
      await sharedMysql()
    ).statementsDuring(first.env.DATABASE_URL!, async () => {
      const unknown = () => `cst_${randomBytes(32).toString('base64url')}`;
      expect(tally(await times(100, () => statusOn(second, unknown())))).toEqual({ 401: 100 });
      expect(await statusOn(second, token)).toBe(200);
    });
    // One load, which is sent again if its reply is late.
    expect([1, 2]).toContain(statements.filter((sql) => sql.includes('api_token')).length);
    expect(cacheWork()).toEqual(before);
    expect(await redis.command('KEYS', '*token*')).toEqual([]);
  });

  test('a new token can sell while every general connection is taken', async () => {
    const sku = await apiOf(first.url, first.env.ADMIN_TOKEN!).stockUp(1);
    const { token } = await issue(first, 'stock:sell');
    const done = gate();
    let taken = 0;
    const occupy = () => (taken++, done.opened);
    const reads = times(2, () => second.app.get(Database).read(occupy, { timeoutMs: 60_000 }));
    await eventually(() => taken).toBe(2);
    const { status } = await apiOf(second.url, token).order(sku);
    done.open();
    await reads;
    expect(status).toBe(201);
  });

  test('a replica without the database accepts no named token, but those in settings', async () => {
    const [revoked, kept] = [await issue(first, 'metrics'), await issue(first, 'metrics')];
    const scrape = (token?: string) => clientOf(second.url, token).get('/metrics');
    await scrape(revoked.token).expect(200);
    link.cut();
    onTestFinished(() => link.heal());
    await first.admin.delete(`/admin/tokens/${revoked.id}`).expect(204);

    for (const { token } of [revoked, kept]) {
      await scrape(token)
        .expect(503, /database_unavailable/)
        .expect('Retry-After', '1');
    }
    await scrape(second.env.METRICS_TOKEN).expect(200);
    await scrape(second.env.SERVICE_TOKEN).expect(403);
    await scrape('not-any-of-our-tokens').expect(401);

    link.heal();
    await eventually(() => statusOn(second, kept.token)).toBe(200);
    await scrape(revoked.token).expect(401);
  });

  test('with Redis dead, neither accepts a token once its revocation is answered', async () => {
    await redis.kill();
    await expectRevocationToHold([first, second]);
  });
});
