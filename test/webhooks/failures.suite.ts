import { expect, it } from 'vitest';
import { EventPruner } from '../../src/events/index.js';
import { HOUR, type Webhooks } from './webhooks-of.js';
import { arrived, eventually, hold, subjects } from './support.js';

export function failures({
  shop,
  moveClock,
  changeSettings,
  ownReceiver,
  subscribe,
  emit,
  metric,
}: Webhooks) {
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
}
