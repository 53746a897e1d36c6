import { describe } from 'vitest';
import { describeShop } from '../support/shop.js';
import { bulkEdits } from './bulk-edits.suite.js';
import { events } from './events.suite.js';
import { extras } from './extras.suite.js';
import { ifMatch } from './if-match.suite.js';

// The suites share one shop for each backend, which starts as the demo shop.
describeShop(
  'edits',
  (shop) => {
    describe('events', () => events(shop));
    describe('extras', () => extras(shop));
    describe('If-Match', () => ifMatch(shop));
    describe('bulk edits', () => bulkEdits(shop));
  },
  { SEED_DEMO: 'true' },
);
