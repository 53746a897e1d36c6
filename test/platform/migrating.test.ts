import { createConnection } from 'mysql2/promise';
import { expect, onTestFinished, test } from 'vitest';
import { queryDatabase } from '../../scripts/harness/index.js';
import { statementWaits } from '../stock/support.js';
import { startShop } from '../support/shop.js';

test('a migration that must wait for a backup lets sales through meanwhile', async () => {
  const first = await startShop('mysql');
  await first.stop();
  const url = first.env.DATABASE_URL!;
  await queryDatabase(
    url,
    "ALTER TABLE stock_movement DROP COLUMN actor; DELETE FROM migrations WHERE name LIKE 'Events%'",
  );
  const backup = await createConnection({ uri: url, allowPublicKeyRetrieval: true });
  onTestFinished(() => backup.destroy());
  await backup.beginTransaction();
  await backup.query('SELECT * FROM stock_movement');

  const starting = startShop('mysql', { DATABASE_URL: url });
  await statementWaits(url, 'ALTER TABLE stock_movement%');
  await queryDatabase(
    url,
    `SET lock_wait_timeout = 20;
     INSERT INTO stock_movement (sku, type, on_hand_delta, reserved_delta, created_at)
       VALUES ('sold', 'deduction', -1, 0, 0)`,
  );
  await backup.commit();
  const second = await starting;
  onTestFinished(() => second.stop());
  expect(await second.sql('SELECT sku, actor FROM stock_movement')).toEqual([
    { sku: 'sold', actor: null },
  ]);
});
