import { describe, expect, test } from 'vitest';
import { describeShop } from '../support/shop.js';
import { audit } from './audit.suite.js';
import { badInput } from './bad-input.suite.js';
import { badLines } from './bad-lines.suite.js';
import { operations } from './operations.suite.js';
import { reservations } from './reservations.suite.js';
import { searches } from './searches.suite.js';
import { findings } from './support.js';

// The suites share one shop for each backend, and use SKUs of their own.
describeShop('stock', (shop) => {
  describe('operations', () => operations(shop));
  describe('reservations', () => reservations(shop));
  describe('searches', () => searches(shop));
  describe('bad input', () => badInput(shop));
  describe('bad lines', () => badLines(shop));
  describe('audit', () => audit(shop));

  test('the audit passes after all of that', async () => {
    expect(await findings(shop)).toEqual([]);
  });
});
