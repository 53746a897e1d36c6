import { describe, expect, test } from 'vitest';
import { describeShop } from '../support/shop.js';
import { followUps } from './follow-ups.suite.js';
import { holdEdits } from './hold-edits.suite.js';
import { locations } from './locations.suite.js';
import { sales } from './sales.suite.js';
import { findings } from './support.js';

// The suites share one shop for each backend, and use SKUs of their own.
describeShop(
  'orders',
  (shop) => {
    describe('sale lines', () => sales(shop));
    describe('edits of a hold', () => holdEdits(shop));
    describe('follow-ups', () => followUps(shop));
    describe('locations', () => locations(shop));

    test('the audit passes after all of that', async () => {
      expect(await findings(shop)).toEqual([]);
    });
  },
  { LOW_STOCK_THRESHOLD: '5' },
);
