import { describe } from 'vitest';
import { describeShop } from '../support/shop.js';
import { delivery } from './delivery.suite.js';
import { failures } from './failures.suite.js';
import { management } from './management.suite.js';
import { webhooksOf } from './webhooks-of.js';

// One connection, so a delivery that held it while it waited would stop every request.
const env = { WEBHOOK_HOSTS: '127.0.0.1', DATABASE_POOL_SIZE: '1' };

describeShop(
  'webhooks',
  (shop) => {
    const webhooks = webhooksOf(shop);
    describe('delivery', () => delivery(webhooks));
    describe('failures', () => failures(webhooks));
    describe('management', () => management(webhooks));
  },
  env,
);
