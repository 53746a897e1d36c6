import { expect, test } from 'vitest';
import { isAllowed } from '../../src/events/webhooks/allowed-hosts.js';
import { afterFailure } from '../../src/events/webhooks/retries.js';
import { parseSettings } from '../../src/platform/config/settings.js';

const failure = { reason: 'status', status: 500, detail: '' } as const;

test('retries double from a second to an hour, and pause after three days', () => {
  let webhook: any = { failedAttempts: 0, failingSince: null };
  let now = 0;
  while (!(webhook = afterFailure(webhook, failure, now)).status) {
    const longest = Math.min(1000 * 2 ** (webhook.failedAttempts - 1), 3_600_000);
    expect(webhook.retryAt - now).toBeLessThanOrEqual(longest);
    expect(webhook.retryAt - now).toBeGreaterThanOrEqual(0.8 * longest);
    now = webhook.retryAt;
  }
  expect(webhook.status).toBe('paused');
  expect(Math.floor(now / 3_600_000)).toBe(72);
});

test.each([
  ['120', 120],
  ['Thu, 01 Jan 1970 00:05:00 GMT', 300],
  ['9'.repeat(400), 3600],
  ['0', 1],
  ['soon', 1],
])('Retry-After %# delays the next attempt, by an hour at most', (header, seconds) => {
  const { retryAt } = afterFailure({ failedAttempts: 0, failingSince: null }, failure, 0, header);
  expect(Math.ceil(retryAt! / 1000)).toBe(seconds);
});

test('WEBHOOK_HOSTS is empty by default, and names whole hosts, with or without a port', () => {
  const hosts = (WEBHOOK_HOSTS?: string) => parseSettings({ WEBHOOK_HOSTS }).WEBHOOK_HOSTS;
  const allows = (list: string | undefined, url: string) => isAllowed(new URL(url), hosts(list));
  expect(allows(undefined, 'http://localhost/')).toBe(false);
  expect(allows('LocalHost, [::1]', 'http://LOCALHOST:81/')).toBe(true);
  expect(allows('LocalHost, [::1]', 'http://[0:0::1]:81/')).toBe(true);
  expect(allows('localhost', 'http://a.localhost/')).toBe(false);
  expect(allows('localhost:443', 'https://localhost/')).toBe(true);
  expect(allows('localhost:80', 'http://localhost/')).toBe(true);
  expect(allows('localhost:80', 'https://localhost/')).toBe(false);
  for (const bad of [
    '*',
    '*.localhost',
    'http://localhost',
    'localhost/in',
    'localhost:99999',
    'a,,b',
  ]) {
    expect(() => hosts(bad), bad).toThrow('WEBHOOK_HOSTS: expected');
  }
});
