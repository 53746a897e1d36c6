import { Problem } from '../../platform/problem.js';
import { canSell, MAX_QUANTITY, type Item } from '../item.js';
import type { Change } from './draft.js';
import type { AdjustmentLine, CountLine, KeyedRequest, OrderLine } from './operation.js';

type ItemOf = (line: { sku: string }) => Item;

interface Shortage {
  sku: string;
  requested: number;
  available: number;
}

/** One change for each line of the request, or why none may be made. It changes nothing itself. */
export function planChanges(request: KeyedRequest, items: Map<string, Item>): Change[] | Problem {
  const unknown = request.items.find(({ sku }) => items.get(sku)?.retired ?? true);
  if (unknown) return Problem.notFound('sku', unknown.sku);
  const plan = planKind(request, ({ sku }) => items.get(sku)!);
  if (plan instanceof Problem) return plan;
  const overflow = plan.find(overflows);
  if (!overflow) return plan;
  const sku = JSON.stringify(overflow.item.sku);
  return Problem.invalid('items', `would take a quantity of SKU ${sku} past ±${MAX_QUANTITY}`);
}

function planKind(request: KeyedRequest, itemOf: ItemOf): Change[] | Problem {
  if (request.kind === 'count') return planCount(request.items, itemOf);
  if (request.kind === 'adjustment') return planAdjustment(request.items, itemOf);
  return planOrder(request.items, itemOf, request.kind === 'reservation');
}

function planCount(lines: CountLine[], itemOf: ItemOf): Change[] | Problem {
  const mismatches = lines
    .map((line) => ({ ...line, onHand: itemOf(line).onHand }))
    .filter(({ onHand, expectedOnHand = onHand }) => expectedOnHand !== onHand);
  if (mismatches.length > 0) {
    const { sku, onHand, expectedOnHand } = mismatches[0]!;
    const detail = `SKU ${JSON.stringify(sku)} has ${onHand} on hand, not the expected ${expectedOnHand}.`;
    return new Problem(409, 'count_mismatch', detail, { mismatches });
  }
  return lines.map((line) => {
    const item = itemOf(line);
    return { item, onHandDelta: line.onHand - item.onHand, reservedDelta: 0 };
  });
}

/** No policy applies: a backorder is a promise to a buyer, and a missing unit cannot be written off. */
function planAdjustment(lines: AdjustmentLine[], itemOf: ItemOf): Change[] | Problem {
  const shortages = lines
    .map((line) => shortageOf(itemOf(line), -line.delta))
    .filter(({ requested, available }) => requested > 0 && requested > available);
  if (shortages.length > 0) return insufficient(shortages);
  return lines.map((line) => ({ item: itemOf(line), onHandDelta: line.delta, reservedDelta: 0 }));
}

function planOrder(lines: OrderLine[], itemOf: ItemOf, reserves: boolean): Change[] | Problem {
  const short = lines.filter((line) => !canSell(itemOf(line), line.quantity));
  if (short.length > 0) {
    return insufficient(short.map((line) => shortageOf(itemOf(line), line.quantity)));
  }
  return lines.map((line) => {
    const item = itemOf(line);
    const units = item.inventoryPolicy === 'untracked' ? 0 : line.quantity;
    return { item, onHandDelta: reserves ? 0 : -units, reservedDelta: reserves ? units : 0 };
  });
}

function shortageOf({ sku, onHand, reserved }: Item, requested: number): Shortage {
  return { sku, requested, available: onHand - reserved };
}

function insufficient(shortages: Shortage[]): Problem {
  const { sku, requested, available } = shortages[0]!;
  const detail = `SKU ${JSON.stringify(sku)} has ${available} available, and ${requested} requested.`;
  return new Problem(409, 'insufficient_stock', detail, { shortages });
}

/** Bounding `available` too means that no later confirmation can overflow `onHand`. */
function overflows({ item, onHandDelta, reservedDelta }: Change): boolean {
  const onHand = item.onHand + onHandDelta;
  const reserved = item.reserved + reservedDelta;
  return Math.max(onHand, reserved, reserved - onHand) > MAX_QUANTITY;
}
