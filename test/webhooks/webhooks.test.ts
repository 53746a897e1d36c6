import { afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { type Receiver, startReceiver } from '../../scripts/harness/index.js';
import { EventLog, EventPruner, type NewEvent } from '../../src/events/index.js';
import { Dispatcher } from '../../src/events/webhooks/dispatcher.js';
import { SETTINGS, type Settings } from '../../src/platform/config/settings.js';
import { DatabaseClock } from '../../src/platform/database/database-clock.js';
import { Database } from '../../src/platform/database/database.js';
import { describeShop } from '../support/shop.js';
import { addCategories, addWebhook, arrived, eventually, hold } from './support.js';
import { subjects, verify } from './support.js';

const HOUR = 3_600_000;
// One connection, so a delivery that held it while it waited would stop every request.
const env = { WEBHOOK_HOSTS: '127.0.0.1', DATABASE_POOL_SIZE: '1' };

describeShop(
  'webhooks',
  (shop) => {
    let aheadMs = 0;
    beforeAll(() => {
      const clock = shop.app.get(DatabaseClock);
      const estimate = clock.estimate.bind(clock);
      clock.estimate = () => estimate() + aheadMs;
    });
    afterEach(() => shop.sql('DELETE FROM webhook'));

    function moveClock(ms: number) {
      aheadMs += ms;
      shop.app.get(Dispatcher).wake();
    }

    function changeSettings(changes: Partial<Settings>) {
      const settings = shop.app.get<Settings>(SETTINGS);
      const before = { ...settings };
      const restore = () => void Object.assign(settings, before);
      Object.assign(settings, changes);
      onTestFinished(restore);
      return restore;
    }

    async function ownReceiver(answer?: Receiver['answer']) {
      const receiver = await startReceiver(answer);
      onTestFinished(() => receiver.stop());
      return receiver;
    }

    async function subscribe(answer?: Receiver['answer'], types?: string[]) {
      const receiver = await ownReceiver(answer);
      const webhook = await addWebhook(shop.admin, receiver.url, types);
      const shows = (fields: object) =>
        eventually(async () => expect(await webhook.read()).toMatchObject(fields));
      return { ...webhook, receiver, shows, caughtUp: () => shows({ lag: { events: 0 } }) };
    }

    const emit = (count = 1) => addCategories(shop.admin, count);

    async function metric(series: string) {
      const lines = (await shop.admin.get('/metrics').expect(200)).text.split('\n');
      return Number(lines.find((line) => line.startsWith(`${series} `))?.split(' ')[1] ?? 0);
    }

    it('sends each later event once, in order, as the feed has it and signed', async () => {
      await emit();
      const { receiver, secret, read, caughtUp } = await subscribe();
      const { cursor } = await read();
      const delivered = await metric('catalog_webhook_deliveries_total');
      // More than a page, and not only ASCII.
      const events = Array.from({ length: 120 }, (_, n): NewEvent => {
        return { type: 'product.created', data: { id: n + 1, slug: '茶', skus: ['é'] } };
      });
      await shop.app
        .get(Database)
        .transaction((tx) => shop.app.get(EventLog).append(tx, events, null));

      const requests = await arrived(receiver, 120);
      await caughtUp();
      const { items } = (await shop.admin.get(`/events?after=${cursor}&limit=1000`)).body;
      expect(requests.map((request) => verify(secret, request))).toEqual(items);
      expect(new Set(requests.map(({ headers }) => headers['webhook-id'])).size).toBe(120);
      expect(requests[0]).toMatchObject({
        method: 'POST',
        headers: { 'content-type': 'application/json' },
      });
      expect(() => verify(secret, { ...requests[0], body: requests[1].body })).toThrow();
      expect(await metric('catalog_webhook_deliveries_total')).toBe(delivered + 120);
    });

    it('signs with the old secrets too until the overlap of a rotation ends', async () => {
      const { receiver, path, secret: first } = await subscribe();
      const rotate = async (body?: object): Promise<string> =>
        (await shop.admin.post(`${path}/rotate-secret`).send(body).expect(200)).body.secret;
      async function accepted(...secrets: string[]) {
        const count = receiver.requests.length;
        await emit();
        const request = (await arrived(receiver, count + 1))[count];
        return secrets.filter((secret) => {
          try {
            return verify(secret, request);
          } catch {
            return false;
          }
        });
      }

      const [second, third] = [await rotate(), await rotate()];
      expect(await accepted(first, second, third)).toEqual([first, second, third]);
      moveClock(24 * HOUR);
      expect(await accepted(first, second, third)).toEqual([third]);
      const fourth = await rotate({ overlapSeconds: 0 });
      expect(await accepted(third, fourth)).toEqual([fourth]);
      for (const read of [shop.admin.get(path), shop.admin.get('/admin/webhooks')]) {
        expect((await read.expect(200)).text).not.toMatch(/whsec_|secret/);
      }
    });

    it('loses nothing to receivers that are down, slow, failing or gone, and delays no other', async () => {
      const [down, slow, failing, gone, well] = [
        await subscribe(),
        await subscribe(hold),
        await subscribe(500),
        await subscribe(410),
        await subscribe(),
      ];
      await down.receiver.stop();
      const ids = await emit(3);

      await arrived(well.receiver, 3);
      await down.shows({ status: 'active', lastFailure: { reason: 'connection' } });
      await failing.shows({ status: 'active', lastFailure: { status: 500 }, lag: { events: 3 } });
      await gone.shows({ status: 'disabled', lastFailure: { status: 410 }, nextAttemptAt: null });
      expect(subjects(slow.receiver)).toEqual([ids[0]]);
      await eventually(async () =>
        expect(await metric('catalog_webhooks{status="disabled"}')).toBe(1),
      );
      expect(await metric('catalog_webhook_lag_seconds')).toBeGreaterThan(0);
      expect(await metric('catalog_webhook_failures_total{reason="status"}')).toBeGreaterThan(1);
      const product = {
        name: 'Tea',
        variants: [{ sku: 'tea', price: '5', inventoryPolicy: 'continue' }],
      };
      for (const { patch } of [down, slow, failing, gone, well]) {
        await patch({ types: ['category.created'] }).expect(200);
      }
      await shop.admin.post('/products').send(product).expect(201);
      const order = { items: [{ sku: 'tea', quantity: 1 }] };
      await shop.service
        .post('/stock/deductions')
        .set('idempotency-key', 'o')
        .send(order)
        .expect(201);

      for (const { receiver } of [slow, failing, gone]) receiver.answer = 200;
      slow.receiver.requests[0].response.end();
      await down.receiver.restart();
      moveClock(HOUR);
      for (const each of [down, slow, failing]) await each.caughtUp();
      expect(subjects(gone.receiver)).toEqual([ids[0]]);
      await gone.patch({ status: 'active' }).expect(200);
      await gone.caughtUp();

      for (const { receiver } of [down, slow, well]) expect(subjects(receiver)).toEqual(ids);
      for (const { receiver } of [failing, gone]) {
        expect(subjects(receiver).slice(-3)).toEqual(ids);
        const attempts = receiver.requests.slice(0, -2);
        expect(new Set(attempts.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
      }
      await failing.shows({ failedAttempts: 0, nextAttemptAt: null, lastFailure: { status: 500 } });
      await eventually(async () => expect(await metric('catalog_webhook_lag_seconds')).toBe(0));
    });

    it('waits as asked, pauses after three days, and resumes where it stopped', async () => {
      const { receiver, shows, read, patch, caughtUp } = await subscribe(({ response }) =>
        response.writeHead(503, { 'retry-after': '600' }).end(),
      );
      const ids = await emit(2);
      await shows({ failedAttempts: 1 });
      const { nextAttemptAt, lastFailure } = await read();
      expect(Date.parse(nextAttemptAt) - Date.parse(lastFailure.at)).toBe(600_000);
      moveClock(71 * HOUR);
      await shows({ failedAttempts: 2, status: 'active' });
      moveClock(HOUR);
      await shows({ failedAttempts: 3, status: 'paused', nextAttemptAt: null });

      receiver.answer = 200;
      ids.push(...(await emit()));
      await shows({ lag: { events: 3 } });
      expect((await read()).lag.seconds).toBeGreaterThan(72 * 3600);
      expect(receiver.requests).toHaveLength(3);
      await patch({ status: 'active' }).expect(200);
      await caughtUp();
      expect(subjects(receiver).slice(3)).toEqual(ids);
    });

    it('gives up on a silent receiver, follows no redirect, and stops reading an endless reply', async () => {
      const elsewhere = await ownReceiver();
      const moved = await subscribe(({ response }) =>
        response.writeHead(307, { location: elsewhere.url }).end(),
      );
      // It never ends its reply. Only the bound on bytes lets the next event follow in time.
      changeSettings({ WEBHOOK_TIMEOUT_MS: 60_000 });
      const endless = await subscribe(({ response }) => response.write(Buffer.alloc(200_000)));
      const ids = await emit(2);
      await moved.shows({ lastFailure: { reason: 'status', status: 307 }, lag: { events: 2 } });
      await endless.caughtUp();
      expect(subjects(endless.receiver)).toEqual(ids);
      expect(elsewhere.requests).toEqual([]);

      changeSettings({ WEBHOOK_TIMEOUT_MS: 100 });
      const silent = await subscribe(hold);
      await emit();
      await silent.shows({ lastFailure: { reason: 'timeout' }, lag: { events: 1 } });
    });

    it('checks the host when a URL is saved, and again at each delivery', async () => {
      const { receiver, patch, shows, caughtUp } = await subscribe();
      const other = await ownReceiver();
      const refused = { status: 422, body: { code: 'host_not_allowed' } };
      const create = (url: string) => shop.admin.post('/admin/webhooks').send({ url });
      const byName = `http://localhost:${other.port}/`;
      expect(await create(byName)).toMatchObject(refused);
      expect(await create(`http://127.0.0.1@localhost:${other.port}/`)).toMatchObject(refused);
      expect(await patch({ url: byName })).toMatchObject(refused);

      const restore = changeSettings({ WEBHOOK_HOSTS: [`127.0.0.1:${other.port}`] });
      expect(await create(receiver.url)).toMatchObject(refused);
      const ids = await emit();
      await shows({ lastFailure: { reason: 'host_not_allowed' } });
      expect(receiver.requests).toEqual([]);
      restore();
      moveClock(HOUR);
      await caughtUp();
      expect(subjects(receiver)).toEqual(ids);
    });

    it('sends only its types, moves past the others, and follows a change of types', async () => {
      const { receiver, patch, read, shows } = await subscribe(200, ['category.deleted']);
      const [first, second] = await emit(2);
      await shop.admin.delete(`/categories/${second}`).expect(204);
      await arrived(receiver, 1);
      await emit();
      const { cursor } = (await shop.admin.get('/events?after=now')).body;
      expect((await read()).lag).toEqual({ events: 0, seconds: 0 });
      moveClock(HOUR);
      await shows({ cursor });

      await patch({ types: null }).expect(200);
      await shop.admin.patch(`/categories/${first}`).send({ name: 'Renamed' }).expect(200);
      await arrived(receiver, 2);
      expect(subjects(receiver)).toEqual([second, first]);
    });

    it('lets no answer in flight undo a change of its URL or its cursor', async () => {
      const { receiver, patch, caughtUp, read } = await subscribe(hold);
      const next = await ownReceiver(hold);
      const ids = await emit(3);
      const [toOld] = await arrived(receiver, 1);
      await patch({ url: next.url }).expect(200);
      toOld.response.writeHead(410).end();

      const [toNew] = await arrived(next, 1);
      await patch({ after: 'now' }).expect(200);
      next.answer = 200;
      toNew.response.end();
      const [later] = await emit();
      await arrived(next, 2);
      await caughtUp();
      expect(subjects(next)).toEqual([ids[0], later]);
      expect(await read()).toMatchObject({ status: 'active' });
    });

    it('sends nothing more once it is paused or deleted', async () => {
      const [paused, deleted, witness] = [
        await subscribe(hold),
        await subscribe(hold),
        await subscribe(),
      ];
      await emit(2);
      const held = [
        ...(await arrived(paused.receiver, 1)),
        ...(await arrived(deleted.receiver, 1)),
      ];
      await paused.patch({ status: 'paused' }).expect(200);
      await shop.admin.delete(deleted.path).expect(204);
      for (const { response } of held) response.end();
      await emit();
      await arrived(witness.receiver, 3);
      await paused.shows({ status: 'paused', lag: { events: 2 } });
      expect([paused, deleted].map(({ receiver }) => receiver.requests.length)).toEqual([1, 1]);
      await shop.admin.get(deleted.path).expect(404);
    });

    it('shows a cursor that has expired, and skips events only when told to', async () => {
      const [failing, paused, restored] = [
        await subscribe(500),
        await subscribe(),
        await subscribe(),
      ];
      await paused.patch({ status: 'paused' }).expect(200);
      await emit(2);
      await arrived(restored.receiver, 2);
      await restored.caughtUp();
      // The feed now has another event in the place where this webhook stands.
      const { cursor } = await restored.read();
      const undone = cursor.replace(/-.*/, '-undone');
      await shop.sql('UPDATE webhook SET feed_cursor = ? WHERE id = ?', [undone, restored.id]);
      await shop.sql('UPDATE event_feed SET created_at = 1');
      await shop.app.get(EventPruner).job.run();
      const [kept] = await emit();
      moveClock(HOUR);

      const expired = { status: 'expired', lag: null };
      const because = (cause: string) => ({
        ...expired,
        lastFailure: { reason: 'cursor_expired', detail: expect.stringContaining(cause) },
      });
      await failing.shows(because('EVENT_RETENTION_DAYS'));
      await restored.shows(because('restore'));
      await paused.shows(expired);
      const refusal = await paused.patch({ status: 'active' }).expect(409);
      expect(refusal.body.code).toBe('cursor_expired');
      await paused.patch({ status: 'active', after: undone }).expect(410);
      await paused.patch({ status: 'active', after: 'oldest' }).expect(200);
      await paused.caughtUp();
      expect(subjects(paused.receiver)).toEqual([kept]);
    });

    it('takes back what it shows, pages its list, and refuses bad input', async () => {
      const [one, two] = [await subscribe(), await subscribe()];
      const shown = await one.read();
      expect((await one.patch(shown).expect(200)).body).toEqual(shown);
      const page = (await shop.admin.get('/admin/webhooks?limit=1')).body;
      const rest = (await shop.admin.get(`/admin/webhooks?cursor=${page.nextCursor}`)).body;
      expect([...page.items, ...rest.items].map(({ id }) => id)).toEqual([one.id, two.id]);

      const { port } = one.receiver;
      for (const [field, value] of [
        ['url', `ftp://127.0.0.1:${port}/`],
        ['url', `http://a:%zz@127.0.0.1:${port}/`],
        ['types', []],
        ['types', ['product.renamed']],
        ['status', 'disabled'],
        ['after', 'yesterday'],
        ['secret', 'mine'],
      ] as const) {
        expect((await one.patch({ [field]: value }).expect(400)).body.detail).toContain(field);
      }
      await shop.admin.get(`${one.path}?verbose=1`).expect(400);
      expect(await one.read()).toEqual(shown);
    });

    it('allows 50, however many are asked for at once', async () => {
      const { url } = await ownReceiver();
      const create = () => shop.admin.post('/admin/webhooks').send({ url });
      for (let n = 0; n < 46; n++) await create().expect(201);
      const answers = await Promise.all(Array.from({ length: 8 }, create));
      const refused = answers.filter(({ status }) => status !== 201);
      expect(refused.map(({ body }) => body.code)).toEqual(Array(4).fill('too_many_webhooks'));
    });
  },
  env,
);
