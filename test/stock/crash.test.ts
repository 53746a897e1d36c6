import { expect, onTestFinished, test } from 'vitest';
import { startReplica } from '../../scripts/harness/index.js';
import { stockClient } from './support.js';

test('on SQLite, a sale and its key survive kill -9', async () => {
  const token = 'a-token-for-this-test';
  const replica = await startReplica({ ADMIN_TOKEN: token, SEED_DEMO: 'true' });
  onTestFinished(async () => void (await replica.stop()));
  const stock = stockClient(replica.url, token);
  const sale = await stock.deduct({ 'TEE-M': 1 }, { key: 'sale' });
  await replica.restart();
  expect(await stock.level('TEE-M')).toEqual([99, 0]);
  expect(await stock.deduct({ 'TEE-M': 1 }, { key: 'sale' })).toMatchObject({
    replayed: true,
    body: sale.body,
  });
});
