import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { askJson } from '../../scripts/harness/index.js';
import { updateRows } from '../../src/platform/database/bulk-sql.js';
import { ADMIN_TOKEN, startGeneratedShop, type GeneratedShop } from '../catalog/generated-shop.js';
import { startDurableServers } from '../stock/servers.js';
import { median, orderOf, REQUEST_EVERY_MS, requestsDuring } from '../support/index.js';
import type { Context, Row } from '../support/index.js';

const PRODUCTS = 100_000;
const LINES = 5000;
const FRESHNESS_WAIT_MS = 110;
const WARM_UP_ROUNDS = 2;
/** MariaDB's default. MySQL's is 100 MB. */
const SMALL_REDO_LOG_MB = 96;

export const bulkPricesMethod = `For the bulk edit, one replica has 100,000 products, and each \`PATCH /variants\`
reprices every 20th. The time is the median of calls that alternate with the baseline: one transaction
that sets \`price_e4\` of as many SKUs, 100 to an \`UPDATE\`. The call also writes each product's
\`updatedAt\`, its sort keys in three indexes, its event and its cache tag, and then waits
${FRESHNESS_WAIT_MS} ms for the freshness window. For the p99, an order for a random SKU is sent every
${REQUEST_EVERY_MS} ms, first alone and then while such calls follow each other without a pause. The redo log has 1 GB,
and is then shrunk to MariaDB's default for one more row.`;

const skuOf = (id: number): string => `SKU-${id}-A`;

let round = 0;

/** Other products than last time, each with a price that it never had. */
function nextPrices(): { sku: string; cents: number }[] {
  const step = PRODUCTS / LINES;
  round++;
  return Array.from({ length: LINES }, (_, n) => ({
    sku: skuOf(1 + n * step + (round % step)),
    cents: 100 * randomInt(10, 250) + (round % 99),
  }));
}

async function timeBulkEdit(shop: GeneratedShop): Promise<number> {
  const items = nextPrices().map(({ sku, cents }) => ({ sku, price: (cents / 100).toFixed(2) }));
  const request = { method: 'PATCH', path: '/variants', token: ADMIN_TOKEN, body: { items } };
  const start = performance.now();
  const { updated } = await askJson<{ updated: number }>(shop.url, request);
  if (updated !== LINES) throw new Error(`${updated} prices changed`);
  return performance.now() - start;
}

async function timePlainUpdate({ db }: GeneratedShop): Promise<number> {
  const rows = nextPrices().map(({ sku, cents }) => ({ sku, price_e4: cents * 100 }));
  const start = performance.now();
  await db.transaction((tx) => updateRows(tx, 'product_variant', rows, 'sku'));
  return performance.now() - start;
}

function ordersDuring(shop: GeneratedShop, work: Promise<unknown>) {
  return requestsDuring(work, [shop], () => orderOf(skuOf(randomInt(PRODUCTS) + 1), ADMIN_TOKEN));
}

export async function bulkPrices(context: Context): Promise<Row[]> {
  const { mysql, redis } = await startDurableServers(context);
  const env = { DATABASE_URL: await mysql.createDatabase(), REDIS_URL: redis.url };
  const shop = await startGeneratedShop(context, PRODUCTS, env);
  await shop.db.query(`INSERT INTO stock_item (sku, inventory_policy, on_hand, reserved, retired)
    SELECT sku, 'deny', 1000000, 0, 0 FROM product_variant`);

  const rounds = context.quick ? 5 : 15;
  // Before any edit, so that no work that an edit leaves behind slows the baseline.
  await ordersDuring(shop, sleep(5000));
  const quiet = await ordersDuring(shop, sleep(rounds * 600));

  const [edits, updates]: [number[], number[]] = [[], []];
  for (let n = 0; n < WARM_UP_ROUNDS + rounds; n++) {
    edits.push(await timeBulkEdit(shop));
    // The replica numbers the events after it has answered, which must not slow the baseline.
    await sleep(300);
    updates.push(await timePlainUpdate(shop));
  }
  const editMs = median(edits.slice(WARM_UP_ROUNDS));
  const updateMs = median(updates.slice(WARM_UP_ROUNDS));

  async function keepEditing(): Promise<void> {
    for (let n = 0; n < rounds; n++) await timeBulkEdit(shop);
  }
  const meanwhile = await ordersDuring(shop, keepEditing());
  const redoLog = mysql.flavor === 'mariadb' ? 'innodb_log_file_size' : 'innodb_redo_log_capacity';
  await mysql.query(`SET GLOBAL ${redoLog} = ${SMALL_REDO_LOG_MB * 2 ** 20}`);
  const withSmallLog = await ordersDuring(shop, keepEditing());
  return [
    {
      name: '5,000 price changes in one call',
      value: editMs,
      unit: 'ms',
      baseline: { name: 'a plain `UPDATE`, and the wait', value: updateMs + FRESHNESS_WAIT_MS },
      target: { atMost: 3 },
    },
    {
      name: 'The same, without the wait',
      value: editMs - FRESHNESS_WAIT_MS,
      unit: 'ms',
      baseline: { name: 'a plain `UPDATE`', value: updateMs },
      target: { atMost: 3 },
    },
    {
      name: 'Orders meanwhile, p99',
      value: meanwhile.p99Ms,
      unit: 'ms',
      baseline: { name: 'before any edit', value: quiet.p99Ms },
      target: { atMost: 5 },
    },
    {
      name: `The same, with a redo log of ${SMALL_REDO_LOG_MB} MB`,
      value: withSmallLog.p99Ms,
      unit: 'ms',
      baseline: { name: 'before any edit', value: quiet.p99Ms },
    },
    {
      name: 'Those that failed',
      value: meanwhile.failed + withSmallLog.failed,
      unit: 'orders',
      target: { atMost: 0 },
    },
  ];
}
