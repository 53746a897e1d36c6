import type { EntityManager } from 'typeorm';
import type { ForceIndex } from '../../platform/database/dialect.js';
import { DEFAULT_LOCATION } from '../locations/location.js';
import type { LineView, OrderLine, Part } from '../part.js';
import type { OrderOptions } from '../reservation.js';
import { findItems } from '../store/items.js';
import { findMovementOf } from '../store/ledger.js';
import { findReceipt } from '../store/receipts.js';
import { newOrder, type Order } from './order.js';

/** A stored answer. Only that of a deduction has quantities and none of the last three fields. */
interface Answer extends OrderOptions {
  items: Partial<LineView>[];
  reference?: string | null;
  status?: string;
  orderId?: number;
  from?: string;
}

/** A sale writes no row for its order. Until its first follow-up, the order is read from its receipt. */
export async function findDeductionOrder(
  db: EntityManager,
  id: number,
  forceIndex: ForceIndex,
): Promise<Order | undefined> {
  const receipt = await findReceipt(db, id);
  if (!receipt) return undefined;
  const {
    items,
    reference = null,
    status,
    orderId,
    from,
    ...options
  } = JSON.parse(receipt.answer) as Answer;
  if (!items[0]?.quantity || (status ?? orderId ?? from)) return undefined;
  if (!items[0].allocations) return fromLedger(db, id, items as OrderLine[], forceIndex);
  const parts = (items as LineView[]).flatMap((line) => partsOf(line, options.customer ?? null));
  return newOrder(id, { parts, options, reference });
}

function partsOf(line: LineView, customer: string | null): Part[] {
  const { sku, quantity, flashSaleId, unitPrice, allocations } = line;
  const sale = flashSaleId ? { id: flashSaleId, unitPrice: unitPrice!, customer } : null;
  if (allocations.length === 0) return [{ sku, quantity, location: null, sale }];
  return allocations.map((allocation) => ({ sku, ...allocation, sale }));
}

/**
 * An answer of version 0.1.0 has no reference, and does not say which lines were untracked. The
 * ledger has both. Where retention may have folded the rows, today's policy has to stand in.
 */
async function fromLedger(
  db: EntityManager,
  id: number,
  lines: OrderLine[],
  forceIndex: ForceIndex,
): Promise<Order> {
  const parts: Part[] = [];
  let last: { id: number; reference: string | null } | undefined;
  for (const { sku, quantity } of lines) {
    // An operation's rows are in the order of its lines.
    const found = await findMovementOf(db, id, sku, last?.id ?? 0, forceIndex);
    if (typeof found === 'object') last = found;
    const isTracked =
      found === 'folded'
        ? (await findItems(db, [sku]))[0]?.inventoryPolicy !== 'untracked'
        : found !== undefined;
    parts.push({ sku, quantity, location: isTracked ? DEFAULT_LOCATION : null, sale: null });
  }
  return newOrder(id, { parts, options: {}, reference: last?.reference ?? null });
}
