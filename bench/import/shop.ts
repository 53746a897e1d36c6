import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startReplica, type Env, type Replica } from '../../scripts/harness/index.js';
import type { Context } from '../support/index.js';

const ADMIN_TOKEN = randomBytes(16).toString('hex');
export const HEADERS = { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'text/csv' };

export interface Backend {
  name: string;
  /** The settings for a new, empty database. */
  create(): Promise<Env>;
}

export interface Shop {
  replica: Replica;
  /** Where its database is. */
  env: Env;
}

export async function startShop(context: Context, env: Env, execArgv?: string[]): Promise<Shop> {
  const replica = await context.own(startReplica({ ADMIN_TOKEN, ...env }, { execArgv }));
  return { replica, env: { DATA_DIR: join(replica.folder, 'data'), ...env } };
}

/** The seconds until the answer, which must have the expected counts. */
export async function timeUpload(
  { replica }: Shop,
  path: string,
  body: Buffer<ArrayBuffer>,
  expected: Record<string, number>,
): Promise<number> {
  const start = performance.now();
  const response = await fetch(replica.url + path, { method: 'POST', headers: HEADERS, body });
  const text = await response.text();
  const seconds = (performance.now() - start) / 1000;
  const report = JSON.parse(text) as Record<string, unknown>;
  for (const [outcome, count] of Object.entries(expected)) {
    assert.equal(report[outcome], count, text.slice(0, 500));
  }
  return seconds;
}

/** Until the replica has indexed what was imported, a search waits, or is marked stale. */
export async function awaitIndex({ replica }: Shop): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(`${replica.url}/search?q=shirt&limit=1`);
    const text = await response.text();
    if (response.ok && !response.headers.get('cache-status')?.includes('stale')) return;
    assert([200, 503].includes(response.status) && attempt < 120, text);
    await sleep(500);
  }
}

/** The replica numbers an import's events after its answer, which would slow down the next run. */
export async function awaitEvents({ replica }: Shop): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    await sleep(500);
    const response = await fetch(`${replica.url}/metrics`, { headers: HEADERS });
    const lag = /^catalog_event_lag_seconds (.+)$/m.exec(await response.text())?.[1];
    assert(lag, `/metrics answered ${response.status} with no event lag`);
    if (Number(lag) === 0) return;
    assert(attempt < 120, 'The events were not numbered within a minute');
  }
}
