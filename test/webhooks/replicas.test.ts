import { describe, it, type TestContext } from 'vitest';
import {
  type Env,
  queryDatabase,
  startReceiver,
  startReplica,
} from '../../scripts/harness/index.js';
import { freshDatabase } from '../support/servers.js';
import { clientOf } from '../support/shop.js';
import { withTls } from '../support/tls.js';
import { addCategories, addWebhook, arrived, eventually, hold } from './support.js';
import { subjects, verify } from './support.js';

const ADMIN_TOKEN = 'the-admin-token-of-this-test';

// No replica here has Redis: the database alone decides which one delivers.
async function replicaFor({ onTestFinished }: TestContext, env: Env) {
  const settings = { ADMIN_TOKEN, WEBHOOK_HOSTS: '127.0.0.1', LOG_LEVEL: 'debug', ...env };
  const replica = await startReplica(settings);
  onTestFinished(async () => {
    await replica.kill();
    await replica.stop();
  });
  return Object.assign(replica, { admin: clientOf(replica.url, ADMIN_TOKEN) });
}

/** A replica that has delivered one of four events, and waits for the answer to the second. */
async function inMidDelivery(context: TestContext, env: Env) {
  const replica = await replicaFor(context, env);
  const receiver = await startReceiver(({ response }) => {
    receiver.answer = hold;
    response.end();
  });
  context.onTestFinished(() => receiver.stop());
  const url = `http://erp:pass%20word@127.0.0.1:${receiver.port}/in-the-path?key=in-the-query`;
  const webhook = await addWebhook(replica.admin, url);
  const ids = await addCategories(replica.admin, 4);
  const [, inFlight] = await arrived(receiver, 2);
  receiver.answer = 200;
  const [first, second, ...rest] = ids;
  return { replica, receiver, webhook, inFlight, withRepeat: [first, second, second, ...rest] };
}

// These wait for real leases to run out, so they run side by side.
describe.concurrent('a webhook whose replica', () => {
  it('is killed goes on after the restart, on SQLite, and no secret is logged', async (context) => {
    const { expect } = context;
    const { replica, receiver, webhook, withRepeat } = await inMidDelivery(context, {});
    const before = replica.output();
    await replica.restart();
    const requests = await arrived(receiver, 5);
    expect(subjects(receiver)).toEqual(withRepeat);
    for (const request of requests) verify(webhook.secret, request);
    expect(requests[2].headers['webhook-id']).toBe(requests[1].headers['webhook-id']);
    expect(requests[0]).toMatchObject({
      path: '/in-the-path?key=in-the-query',
      headers: { authorization: `Basic ${btoa('erp:pass word')}` },
    });

    await replica.admin.post(`${webhook.path}/rotate-secret`).expect(200);
    receiver.answer = 410;
    await addCategories(replica.admin, 1);
    await replica.waitForOutput(/A webhook has stopped/);
    expect(replica.output()).toContain('A webhook delivery failed');
    expect(before + replica.output()).not.toMatch(/whsec_|pass(%20| )word|in-the-/);
  });

  it('freezes or is killed is taken over, on MySQL, and the late one changes nothing', async (context) => {
    const { expect } = context;
    const env = { DATABASE_URL: await freshDatabase() };
    const { replica, receiver, webhook, inFlight, withRepeat } = await inMidDelivery(context, {
      ...env,
      WEBHOOK_TIMEOUT_MS: '60000',
    });
    const other = await replicaFor(context, env);
    const leaseUntil = async (): Promise<number> =>
      (await queryDatabase<any[]>(env.DATABASE_URL, 'SELECT lease_until FROM webhook'))[0]
        .lease_until;
    // While it lives, it renews its lease, and the other leaves the webhook alone.
    const earlier = await leaseUntil();
    await eventually(async () => expect(await leaseUntil()).toBeGreaterThan(earlier));
    expect(receiver.requests).toHaveLength(2);

    replica.freeze();
    inFlight.response.end();
    await arrived(receiver, 5);
    receiver.answer = hold;
    const later = await addCategories(other.admin, 2);
    await arrived(receiver, 6);
    // The second event counts once it has its place in the feed, a moment after its commit.
    const { cursor } = await eventually(async () => {
      const { body } = await other.admin.get(webhook.path);
      expect(body.lag.events).toBe(2);
      return body;
    });
    replica.thaw();
    await replica.waitForOutput(/superseded delivery/);
    expect(await webhook.read()).toMatchObject({ cursor, lag: { events: 2 } });

    receiver.answer = 200;
    await other.kill();
    await arrived(receiver, 8);
    expect(subjects(receiver)).toEqual([...withRepeat, later[0], ...later]);
  });

  it('is stopped breaks off its request and gives up its lease', async (context) => {
    const { expect } = context;
    const env = { DATABASE_URL: await freshDatabase() };
    const { replica } = await inMidDelivery(context, env);
    expect(await replica.terminate()).toBe(0);
    const rows = await queryDatabase(
      env.DATABASE_URL,
      'SELECT lease_until, failed_attempts FROM webhook',
    );
    expect(rows).toEqual([{ lease_until: 0, failed_attempts: 0 }]);
  });
});

it('delivers over HTTPS, and only to a receiver whose certificate it trusts', async (context) => {
  const { expect } = context;
  const [trusted, unknown] = [await startReceiver(), await startReceiver()];
  context.onTestFinished(async () => void (await Promise.all([trusted.stop(), unknown.stop()])));
  const [good, bad] = [await withTls([trusted.port]), await withTls([unknown.port])];
  const env = { WEBHOOK_HOSTS: 'localhost', NODE_EXTRA_CA_CERTS: good.certFile };
  const { admin } = await replicaFor(context, env);
  const urlOf = (tls: typeof good, { port }: typeof trusted) =>
    `https://${tls.secured(`127.0.0.1:${port}`).replace('127.0.0.1', 'localhost')}/`;
  const accepted = await addWebhook(admin, urlOf(good, trusted));
  const refused = await addWebhook(admin, urlOf(bad, unknown));
  await addCategories(admin, 1);

  verify(accepted.secret, (await arrived(trusted, 1))[0]);
  expect([...good.names]).toEqual(['localhost']);
  await eventually(async () => {
    expect((await refused.read()).lastFailure.detail).toContain('SELF_SIGNED_CERT');
  });
  expect(unknown.requests).toEqual([]);
});
