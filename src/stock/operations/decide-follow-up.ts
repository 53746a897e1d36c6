import { Problem } from '../../platform/problem.js';
import { overflows } from '../item.js';
import { DEFAULT_LOCATION } from '../locations/location.js';
import { PROGRESS, unitsLeft, type FollowUpKind, type Order } from '../orders/order.js';
import {
  linesOf,
  narrowestFirst,
  pickable,
  takeUnits,
  unitsIn,
  type Part,
  type PickingLine,
} from '../part.js';
import type { Cause, Draft } from './draft.js';
import { moveParts, type Effect } from './effects.js';
import type { FollowUpRequest } from './request.js';
import { refusalOf, type Fault } from './refusals.js';

/** A shipment, a cancellation or a return. `unstored` is the order, unless it has a row by now. */
export function decideFollowUp(
  draft: Draft,
  request: FollowUpRequest,
  cause: Cause,
  unstored: Order,
): object | Problem {
  const { kind, orderId } = request;
  const order = structuredClone(draft.rows.orders.get(orderId) ?? unstored);
  const lost = draft.lostSku(order.parts);
  if (lost) return lost;

  const effect = effectOf(request, order);
  const left = order.parts.map((part) => ({
    ...part,
    quantity: unitsLeft(order, part, kind),
    of: part,
  }));
  // Units leave from the first location, and come back to the last.
  if (kind !== 'shipment') left.reverse();

  const moved: Part[] = [];
  const faults: Fault[] = [];
  for (const line of narrowestFirst(request.items)) {
    const { sku, quantity: requested } = line;
    const taken = takeUnits(pickable(line, left), requested);
    if (unitsIn(taken) < requested) faults.push(shortfall(draft, line, kind, unitsIn(taken)));
    else if (
      effect.onHand &&
      taken[0]!.location &&
      overflows(draft.rows.items.get(sku)!, requested, 0)
    ) {
      faults.push({ code: 'quantity_too_large', sku });
    }
    for (const { of: part, quantity, location, sale } of taken) {
      part[PROGRESS[kind]] += quantity;
      moved.push({ sku, quantity, location: stillThere(draft, location), sale });
    }
  }
  if (faults.length > 0) return refusalOf(faults);

  moveParts(draft, moved, effect, { ...cause, reference: cause.reference ?? order.reference });
  draft.updateOrder(order);
  const place = ({ sku }: Part): number => request.items.findIndex((line) => line.sku === sku);
  return { orderId, items: draft.withLevels(linesOf(moved.sort((a, b) => place(a) - place(b)))) };
}

function shortfall(draft: Draft, line: PickingLine, kind: FollowUpKind, left: number): Fault {
  const { sku, location, quantity: requested } = line;
  if (location && left === 0 && !draft.rows.locations.includes(location)) {
    return { code: 'location_not_found', sku, location };
  }
  return { code: 'exceeds_order', sku, location, requested, left, verb: PROGRESS[kind] };
}

/** A cancellation gives back a sale's quota and allowance. A return does not: the sale was made. */
function effectOf({ kind, restock = true }: FollowUpRequest, { awaitsShipment }: Order): Effect {
  if (kind === 'shipment') return { unshipped: -1 };
  const onHand = restock ? +1 : 0;
  return kind === 'return' ? { onHand } : { onHand, unshipped: awaitsShipment ? -1 : 0, sold: -1 };
}

/** A location with unshipped units cannot be deleted. Other units of one that was go to `default`. */
function stillThere(draft: Draft, location: string | null): string | null {
  return location === null || draft.rows.locations.includes(location) ? location : DEFAULT_LOCATION;
}
