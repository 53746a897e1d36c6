import { randomUUID } from 'node:crypto';
import { createConnection } from 'mysql2/promise';
import { expect, onTestFinished } from 'vitest';
import { queryDatabase } from '../../scripts/harness/index.js';
import { Database } from '../../src/platform/database/database.js';
import { type InventoryPolicy, SkuRegistry, StockAudit } from '../../src/stock/index.js';
import { StockClock } from '../../src/stock/stock-clock.js';
import type { Shop } from '../support/shop.js';
import { eventually } from '../support/steps.js';

export interface Answer {
  status: number;
  body: any;
  headers: Headers;
  replayed: boolean;
}

type Order = Record<string, number>;

export const linesOf = (order: Order, field = 'quantity') =>
  Object.entries(order).map(([sku, value]) => ({ sku, [field]: value }));

/** The stock routes of one replica. `{ A: 2 }` is a line for two of SKU A. */
export function stockClient(url: string, token: string | undefined) {
  async function send(method: string, path: string, body?: unknown, key?: string): Promise<Answer> {
    const response = await fetch(`${url}/stock/${path}`, {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        'content-type': 'application/json',
        ...(key !== undefined && { 'idempotency-key': key }),
      },
      body: JSON.stringify(body),
    });
    const { status, headers } = response;
    const replayed = headers.get('idempotent-replayed') === 'true';
    return { status, headers, replayed, body: await response.json() };
  }
  const keyed =
    (path: string, field: string, defaults = {}) =>
    (order: Order, { key = randomUUID(), ...rest }: { key?: string; [name: string]: any } = {}) =>
      send('POST', path, { items: linesOf(order, field), ...defaults, ...rest }, key);
  const get = (path: string) => send('GET', path);
  return {
    get,
    post: (path: string, body?: unknown, key?: string) => send('POST', path, body, key),
    count: keyed('counts', 'onHand'),
    adjust: keyed('adjustments', 'delta', { reason: 'test' }),
    deduct: keyed('deductions', 'quantity'),
    reserve: keyed('reservations', 'quantity'),
    step: (id: number, step: string, body?: unknown) =>
      send('POST', `reservations/${id}/${step}`, body),
    edit: (id: number, items: object[], rest = {}, key: string = randomUUID()) =>
      send('PATCH', `reservations/${id}`, { items, ...rest }, key),
    /** `path` is `shipments`, `cancellations` or `returns`. */
    follow: (id: number, path: string, order: Order, rest = {}) =>
      keyed(`orders/${id}/${path}`, 'quantity')(order, rest),
    transfer: keyed('transfers', 'quantity'),
    /** `[onHand, reserved]` */
    async level(sku: string) {
      const { body } = await get(`items/${encodeURIComponent(sku)}`);
      return [body.onHand, body.reserved];
    },
    /** Every page of a list. */
    async all(path: string, query: Record<string, string> = {}) {
      const items: any[] = [];
      for (let cursor: string | null = ''; cursor !== null;) {
        const page: Answer = await get(
          `${path}?${new URLSearchParams({ limit: '200', ...query, cursor })}`,
        );
        expect(page.status).toBe(200);
        items.push(...page.body.items);
        cursor = page.body.nextCursor;
      }
      return items;
    },
  };
}

export type StockClient = ReturnType<typeof stockClient>;

export const stockOf = (shop: Shop) => stockClient(shop.url, shop.env.SERVICE_TOKEN);

export function register(shop: Shop, quantities: Order, inventoryPolicy: InventoryPolicy = 'deny') {
  const skus = Object.entries(quantities).map(([sku, initialQuantity]) => {
    return { sku, inventoryPolicy, initialQuantity };
  });
  return shop.app.get(Database).transaction((tx) => shop.app.get(SkuRegistry).register(tx, skus));
}

export function retire(shop: Shop, ...skus: string[]) {
  return shop.app.get(Database).transaction((tx) => shop.app.get(SkuRegistry).retire(tx, skus));
}

/** Stops the shop's stock clock, that many seconds later than it shows now. */
export function passTime(shop: Shop, seconds: number) {
  const clock = shop.app.get(StockClock);
  const now = clock.now() + seconds * 1000;
  clock.now = () => now;
}

/** Runs a task of retention to its end, as if every row were old. */
export async function retainNothing(
  shop: Shop,
  task: (database: Database, cutoff: number) => AsyncGenerator,
) {
  const steps = task(shop.app.get(Database), Infinity);
  while (!(await steps.next()).done);
}

export const findings = async (shop: Shop) => (await shop.app.get(StockAudit).run()).findings;

/** `{ 201: 1, 409: 49 }` */
export function tally(answers: { status: number }[]) {
  const counts: Record<number, number> = {};
  for (const { status } of answers) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

/** Locks a SKU's row from outside, as a frozen replica would, until the result is called. */
export async function blockRow(databaseUrl: string, sku: string) {
  const connection = await createConnection({ uri: databaseUrl, allowPublicKeyRetrieval: true });
  onTestFinished(() => connection.destroy());
  await connection.beginTransaction();
  await connection.query('SELECT 1 FROM stock_item WHERE sku = ? FOR UPDATE', [sku]);
  return () => connection.rollback();
}

/** Resolves once a statement that starts and ends like this is running, and so is waiting. */
export function statementWaits(databaseUrl: string, pattern: string) {
  const sql = `SELECT 1 FROM information_schema.processlist
    WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info LIKE ?`;
  return eventually(() => queryDatabase(databaseUrl, sql, [pattern])).not.toEqual([]);
}

export const rowIsAwaited = (databaseUrl: string, sku: string) =>
  statementWaits(databaseUrl, `%MAX_EXECUTION_TIME%'${sku}'%FOR UPDATE%`);

export const codeOf = async (answer: Promise<{ body: any }>) => (await answer).body.code;
