import { inStatements, type Statement } from '../../platform/database/bulk-sql.js';
import type { Pipeline } from '../../platform/database/pipeline.js';
import type { Draft } from '../operations/draft.js';
import type { KeyedOperation } from '../operations/operation.js';
import { linesToSell } from '../operations/request.js';
import { allowanceKey, type Offer } from '../sales/sale.js';

/** What the buyers of these operations have in the sales that they name: a statement for each offer. */
export function selectCustomerUnits(operations: KeyedOperation[]): Statement[] {
  const offers = new Map<string, { values: [string, number]; customers: Set<string> }>();
  for (const { request, customer } of operations) {
    if (customer === undefined) continue;
    for (const { sku, flashSaleId } of linesToSell(request)) {
      if (flashSaleId === undefined) continue;
      const key = allowanceKey(flashSaleId, sku, '');
      if (!offers.has(key)) offers.set(key, { values: [sku, flashSaleId], customers: new Set() });
      offers.get(key)!.customers.add(customer);
    }
  }
  const select = `SELECT sku, sale_id AS saleId, customer, units FROM stock_sale_customer
    WHERE sku = ? AND sale_id = ? AND customer`;
  return [...offers.values()].flatMap((offer) =>
    Array.from(inStatements(select, offer.customers), ({ sql, values = [] }) => {
      return { sql, values: [...offer.values, ...values] };
    }),
  );
}

export function toCustomerUnits(selected: unknown[]): Map<string, number> {
  const rows = selected as { sku: string; saleId: number; customer: string; units: number }[];
  return new Map(rows.map((row) => [allowanceKey(row.saleId, row.sku, row.customer), row.units]));
}

/** Adds the draft's moves to the totals of their sales and customers. */
export function addSaleTotals(tx: Pipeline, draft: Draft): Statement[] {
  const totals = [];
  const customers = [];
  let firstToEnd: Offer | undefined;
  for (const { change } of draft.moves) {
    if (!change.sale) continue;
    const { sku } = change.item;
    const { id, customer, heldDelta: held, soldDelta: sold } = change.sale;
    const units = held + sold;
    totals.push({ sku, sale_id: id, held, sold });
    if (customer !== null && units !== 0) customers.push({ sku, sale_id: id, customer, units });
    const offer = units > 0 ? draft.offer(sku, id) : undefined;
    if (offer && offer.endsAt < (firstToEnd?.endsAt ?? Infinity)) firstToEnd = offer;
  }
  return [
    ...tx.adding('stock_sale_total', totals, ['sku', 'sale_id']),
    ...tx.adding('stock_sale_customer', customers, ['sku', 'sale_id', 'customer']),
    ...(firstToEnd ? [failOnceEnded(firstToEnd, tx.nowMs)] : []),
  ];
}

/**
 * Inserts a duplicate of the offer's totals if the sale has ended, which makes the transaction run
 * again. It must follow the insert of the receipts. Without it:
 * 1. An order is accepted a moment before the end, and its write is delayed.
 * 2. The sale ends. Its retry, which takes no lock, finds no receipt and is refused.
 * 3. The order commits, and the buyer has units that the caller knows nothing of.
 */
function failOnceEnded({ sku, saleId, endsAt }: Offer, nowMs: string): Statement {
  return {
    sql: `INSERT INTO stock_sale_total (sku, sale_id, held, sold)
      SELECT ?, ?, 0, 0 FROM (SELECT 1) AS one WHERE ${nowMs} >= ?`,
    values: [sku, saleId, endsAt],
  };
}
