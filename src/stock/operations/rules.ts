import { canSell, MAX_QUANTITY, type Item } from '../item.js';
import type { Part } from '../part.js';
import type { OrderOptions } from '../reservation.js';
import type { Change, Draft } from './draft.js';
import type { AdjustmentLine, CountLine, OrderLine } from './operation.js';
import type { Fault } from './refusals.js';
import { claimOf } from './sale-rules.js';

// These say what a request would do. They change nothing themselves.

export function planCount(line: CountLine, item: Item): Change | Fault {
  const { sku, onHand } = item;
  const { expectedOnHand = onHand } = line;
  if (expectedOnHand !== onHand) return { code: 'count_mismatch', sku, onHand, expectedOnHand };
  return { item, onHandDelta: line.onHand - onHand, reservedDelta: 0 };
}

/** No policy applies: a backorder is a promise to a buyer, and a missing unit cannot be written off. */
export function planAdjustment({ sku, delta }: AdjustmentLine, item: Item): Change | Fault {
  if (delta < 0 && -delta > item.onHand - item.reserved) return shortageOf(item, -delta);
  if (overflows(item, delta, 0)) return { code: 'quantity_too_large', sku };
  return { item, onHandDelta: delta, reservedDelta: 0 };
}

/** The units that the lines of a deduction or a reservation take, or one fault for each bad line. */
export function planOrder(
  draft: Draft,
  lines: OrderLine[],
  options: OrderOptions,
  holds: boolean,
): { parts: Part[]; faults: Fault[] } {
  const parts: Part[] = [];
  const faults: Fault[] = [];
  // A SKU can have a line in a sale and an ordinary one.
  const wanted = new Map<string, number>();
  for (const line of lines) {
    const { sku, quantity } = line;
    const item = draft.rows.items.get(sku);
    if (!item || item.retired) {
      faults.push({ code: 'sku_not_found', sku });
      continue;
    }
    const sale = claimOf(draft, line, options.customer);
    const tracked = item.inventoryPolicy !== 'untracked';
    const units = tracked ? (wanted.get(sku) ?? 0) + quantity : 0;
    wanted.set(sku, units);
    if (sale && 'code' in sale) faults.push(sale);
    else if (!canSell(item, units)) faults.push(shortageOf(item, units));
    else if (holds ? overflows(item, 0, units) : overflows(item, -units, 0))
      faults.push({ code: 'quantity_too_large', sku });
    else parts.push({ sku, quantity, tracked, sale });
  }
  return { parts, faults };
}

function shortageOf({ sku, onHand, reserved }: Item, requested: number): Fault {
  return { code: 'insufficient_stock', sku, requested, available: onHand - reserved };
}

/** Bounding `available` too means that no later confirmation can overflow `onHand`. */
function overflows(item: Item, onHandDelta: number, reservedDelta: number): boolean {
  const onHand = item.onHand + onHandDelta;
  const reserved = item.reserved + reservedDelta;
  return Math.max(onHand, reserved, reserved - onHand) > MAX_QUANTITY;
}
