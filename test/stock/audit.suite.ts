import { beforeAll, expect, test } from 'vitest';
import type { Shop } from '../support/shop.js';
import { times } from '../support/steps.js';
import { findings, register, stockOf } from './support.js';

const SKU = "WHERE sku = 'audited'";
const ORDER = "WHERE reference = 'audited'";

/** What is done to the database, what undoes it, and what the audit says between the two. */
const TAMPERINGS = [
  [`stock_item SET on_hand = # ${SKU}`, 6, 5, /onHand is 6, its ledger says 5/],
  [`stock_item SET reserved = # ${SKU}`, 0, 2, /reserved is 0, its ledger says 2/],
  [`stock_movement SET on_hand_delta = # ${ORDER}`, -1, 0, /onHand is 5, its ledger says 4/],
  [`stock_reservation SET status = # ${ORDER}`, "'released'", "'held'", /reservations hold 0/],
  ["stock_item SET sku = # WHERE sku LIKE 'audited%'", "'audited2'", "'audited'", /no row/],
] as const;

export function audit(shop: Shop) {
  let id: number;
  beforeAll(async () => {
    // They sort first, which puts the audited SKU past the first page.
    await register(shop, Object.fromEntries(times(2000, (n) => [`a-${n}`, 1])));
    await register(shop, { audited: 5 });
    id = (await stockOf(shop).reserve({ audited: 2 }, { reference: 'audited' })).body.id;
  });

  test.each(TAMPERINGS)('it finds UPDATE %s', async (update, wrong, right, finding) => {
    await shop.sql(`UPDATE ${update.replace('#', String(wrong))}`);
    const found = await findings(shop);
    await shop.sql(`UPDATE ${update.replace('#', String(right))}`);
    expect(found).toContainEqual(expect.stringMatching(finding));
  });

  test("a reservation whose SKU's row is gone is refused, and fails no batch", async () => {
    await shop.sql(`UPDATE stock_item SET sku = 'elsewhere' ${SKU}`);
    const { body } = await stockOf(shop).step(id, 'confirm');
    await shop.sql("UPDATE stock_item SET sku = 'audited' WHERE sku = 'elsewhere'");
    expect(body.code).toBe('sku_not_found');
  });
}
