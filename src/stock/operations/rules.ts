import { canSell, MAX_QUANTITY, type Item } from '../item.js';
import type { Change } from './draft.js';
import type { AdjustmentLine, CountLine, KeyedRequest, OrderLine } from './operation.js';

type Line = KeyedRequest['items'][number];

/** Why a line cannot be applied. */
export type Fault = { sku: string } & (
  | { code: 'sku_not_found' }
  | { code: 'count_mismatch'; onHand: number; expectedOnHand: number }
  | { code: 'insufficient_stock'; requested: number; available: number }
  /** A quantity would pass `MAX_QUANTITY`. */
  | { code: 'invalid_request' }
);

export interface Plan {
  /** The good lines, and one change for each. */
  lines: Line[];
  changes: Change[];
  /** One for each other line. */
  faults: Fault[];
}

/** What each line of the request would do. It changes nothing itself. */
export function planLines(request: KeyedRequest, items: Map<string, Item>): Plan {
  const plan: Plan = { lines: [], changes: [], faults: [] };
  for (const line of request.items) {
    const outcome = planLine(request.kind, line, items.get(line.sku));
    if ('code' in outcome) {
      plan.faults.push(outcome);
    } else if (overflows(outcome)) {
      plan.faults.push({ sku: line.sku, code: 'invalid_request' });
    } else {
      plan.lines.push(line);
      plan.changes.push(outcome);
    }
  }
  return plan;
}

function planLine(kind: KeyedRequest['kind'], line: Line, item?: Item): Change | Fault {
  if (!item || item.retired) return { sku: line.sku, code: 'sku_not_found' };
  if ('onHand' in line) return planCount(line, item);
  if ('delta' in line) return planAdjustment(line, item);
  return planOrder(line, item, kind === 'reservation');
}

function planCount(line: CountLine, item: Item): Change | Fault {
  const { sku, onHand } = item;
  const { expectedOnHand = onHand } = line;
  if (expectedOnHand !== onHand) return { code: 'count_mismatch', sku, onHand, expectedOnHand };
  return { item, onHandDelta: line.onHand - onHand, reservedDelta: 0 };
}

/** No policy applies: a backorder is a promise to a buyer, and a missing unit cannot be written off. */
function planAdjustment({ delta }: AdjustmentLine, item: Item): Change | Fault {
  if (delta < 0 && -delta > item.onHand - item.reserved) return shortageOf(item, -delta);
  return { item, onHandDelta: delta, reservedDelta: 0 };
}

function planOrder({ quantity }: OrderLine, item: Item, reserves: boolean): Change | Fault {
  if (!canSell(item, quantity)) return shortageOf(item, quantity);
  const units = item.inventoryPolicy === 'untracked' ? 0 : quantity;
  return { item, onHandDelta: reserves ? 0 : -units, reservedDelta: reserves ? units : 0 };
}

function shortageOf({ sku, onHand, reserved }: Item, requested: number): Fault {
  return { code: 'insufficient_stock', sku, requested, available: onHand - reserved };
}

/** Bounding `available` too means that no later confirmation can overflow `onHand`. */
function overflows({ item, onHandDelta, reservedDelta }: Change): boolean {
  const onHand = item.onHand + onHandDelta;
  const reserved = item.reserved + reservedDelta;
  return Math.max(onHand, reserved, reserved - onHand) > MAX_QUANTITY;
}
