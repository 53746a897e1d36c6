import { afterEach, beforeAll, expect, onTestFinished } from 'vitest';
import { type Receiver, startReceiver } from '../../scripts/harness/index.js';
import { Dispatcher } from '../../src/events/webhooks/dispatcher.js';
import { SETTINGS, type Settings } from '../../src/platform/config/settings.js';
import { DatabaseClock } from '../../src/platform/database/database-clock.js';
import type { Shop } from '../support/shop.js';
import { addCategories, addWebhook, eventually } from './support.js';

export const HOUR = 3_600_000;

/** A shop's webhooks, on a clock that a test can move. Each test starts with none. */
export function webhooksOf(shop: Shop) {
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

  return { shop, moveClock, changeSettings, ownReceiver, subscribe, emit, metric };
}

export type Webhooks = ReturnType<typeof webhooksOf>;
