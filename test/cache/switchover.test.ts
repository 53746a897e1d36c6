import { expect, test } from 'vitest';
import { startMysql, startProxy, startReplica } from '../../scripts/harness/index.js';
import { forThisTest } from '../deploy/support.js';
import { clientOf } from '../support/shop.js';
import { times } from '../support/steps.js';
import { isStale } from './support.js';

test('after a switchover, nothing from the old primary passes for current', async () => {
  const [old, next] = await Promise.all(times(2, () => forThisTest(startMysql())));
  for (const server of [old, next]) {
    await server.query(
      "CREATE DATABASE shop; CREATE USER shop IDENTIFIED BY 'shop'; GRANT ALL ON shop.* TO shop",
    );
  }
  const address = await forThisTest(startProxy(old.port));
  const ADMIN_TOKEN = crypto.randomUUID();
  const [reader, writer] = await Promise.all(
    [address, next].map(async ({ port }) => {
      const DATABASE_URL = `mysql://shop:shop@127.0.0.1:${port}/shop`;
      const process = await forThisTest(startReplica({ DATABASE_URL, ADMIN_TOKEN }));
      const http = clientOf(process.url, ADMIN_TOKEN);
      await http.post('/categories').send({ name: 'Before' }).expect(201);
      return { process, http };
    }),
  );
  await reader.http.get('/categories/1').expect(200, /Before/);

  await old.query('SET GLOBAL read_only = ON');
  address.redirect(next.port);
  await writer.http.patch('/categories/1').send({ name: 'After' }).expect(200);

  expect(isStale(await reader.http.get('/categories/1').expect(200))).toBe(true);
  await reader.process.waitForOutput(/read-only.*The database is back/s);
  await reader.http.get('/categories/1').expect(200, /After/);
  await reader.http.patch('/categories/1').send({ name: 'Again' }).expect(200);

  // A refused login leaves the probe's connection working, so it is no outage, but has a cause.
  await next.query("ALTER USER shop IDENTIFIED BY 'changed'");
  await Promise.all(times(8, () => reader.http.get('/admin/products')));
  await reader.process.waitForOutput(/Access denied.*failed a request/);
});
