import { expect, test } from 'vitest';
import { describeShop } from '../support/shop.js';
import { sales } from './sales.suite.js';
import { findings } from './support.js';

describeShop('sale lines', (shop) => {
  sales(shop);

  test('the audit passes after all of that', async () => {
    expect(await findings(shop)).toEqual([]);
  });
});
