import { type Cluster, queryDatabase } from '../../scripts/harness/index.js';

export const SKU_COUNT = 10_000;
export const LEDGER_ROWS = 1_000_000;
const PLENTY = 1_000_000_000;

const DIGIT = `(${Array.from({ length: 10 }, (_, n) => `SELECT ${n} AS d`).join(' UNION ALL ')})`;

/** A table of the numbers `n` from 1 to `count`, which is a power of ten. */
export function numbers(count: number): string {
  const places = Array.from({ length: Math.log10(count) }, (_, place) => place);
  const sum = places.map((place) => `t${place}.d * ${10 ** place}`).join(' + ');
  return `(SELECT 1 + ${sum} AS n FROM ${places.map((place) => `${DIGIT} t${place}`).join()}) numbers`;
}

const ITEM = 'stock_item (sku, inventory_policy, on_hand, reserved, retired)';
const MOVEMENT = 'stock_movement (sku, type, on_hand_delta, reserved_delta, reference, created_at)';

/** `hot`, `sku-1` and onwards with plenty on hand, and `sold-out`. */
export async function seedSkus({ databaseUrl }: Cluster): Promise<void> {
  await queryDatabase(
    databaseUrl,
    `INSERT INTO ${ITEM} VALUES ('hot', 'deny', ${PLENTY}, 0, 0), ('sold-out', 'deny', 0, 0, 0);
     INSERT INTO ${ITEM} SELECT CONCAT('sku-', n), 'deny', ${PLENTY}, 0, 0 FROM ${numbers(SKU_COUNT)};
     INSERT INTO ${MOVEMENT} SELECT sku, 'count', on_hand, 0, NULL, 0 FROM stock_item`,
  );
}

/** Holds of one unit each, spread over `skus` SKUs of their own. They fall due at `expiresAt`. */
export async function seedHolds(
  { databaseUrl }: Cluster,
  holds: number,
  skus: number,
  expiresAt: number,
): Promise<void> {
  const each = `FROM ${numbers(100_000)} WHERE n <= ${holds}`;
  const sku = `CONCAT('held-', n % ${skus})`;
  // Far above the ids that orders get.
  const id = 'n + 1000000000';
  await queryDatabase(
    databaseUrl,
    `INSERT INTO ${ITEM} SELECT ${sku}, 'deny', COUNT(*), COUNT(*), 0 ${each} GROUP BY 1;
     INSERT INTO ${MOVEMENT} SELECT ${sku}, 'reservation', 1, 1, MD5(n), 0 ${each};
     INSERT INTO stock_reservation_line (reservation_id, position, sku, quantity, held)
       SELECT ${id}, 0, ${sku}, 1, 1 ${each};
     INSERT INTO stock_reservation (id, status, reference, expires_at, created_at)
       SELECT ${id}, 'held', MD5(n), ${expiresAt}, 0 ${each}`,
  );
}

/** Past sales of the hot SKU, each with its key. The reference of sale n is the MD5 of n. */
export async function seedHistory({ databaseUrl }: Cluster): Promise<void> {
  const answer = JSON.stringify({
    items: [{ sku: 'hot', quantity: 1, onHand: PLENTY, reserved: 0, available: PLENTY }],
  });
  const sales = `FROM ${numbers(LEDGER_ROWS)} ORDER BY MD5(n)`;
  await Promise.all(
    [
      `INSERT INTO stock_operation (idempotency_key, fingerprint, answer, created_at)
        SELECT MD5(n), LEFT(MD5(n), 22), '${answer}', 0 ${sales}`,
      `INSERT INTO ${MOVEMENT} SELECT 'hot', 'deduction', -1, 0, MD5(n), 0 ${sales};
       UPDATE stock_item SET on_hand = on_hand - ${LEDGER_ROWS} WHERE sku = 'hot'`,
    ].map((sql) => queryDatabase(databaseUrl, sql)),
  );
}
