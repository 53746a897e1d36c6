import { Problem } from '../../platform/problem.js';
import { linesOf, merged, takeUnits, unitsIn, type OrderLine, type Part } from '../part.js';
import { viewOf, type OrderOptions } from '../reservation.js';
import { causeOfStep, currentReservation, tooLate } from './decide-step.js';
import type { Draft } from './draft.js';
import { HOLD, moveParts, RELEASE } from './effects.js';
import type { KeyedOperation } from './operation.js';
import type { EditRequest } from './request.js';
import { planOrder } from './plan-order.js';
import { refusalOf } from './refusals.js';

/**
 * Replaces the lines of a held reservation. Units that stay do not move, and keep their location
 * and their price. Only the extra ones are judged, as a new order's would be.
 */
export function decideEdit(
  draft: Draft,
  request: EditRequest,
  { customer, actor }: KeyedOperation,
): object | Problem {
  const reservation = currentReservation(draft, request.reservationId);
  if (reservation instanceof Problem) return reservation;
  if (reservation.status !== 'held') return tooLate(reservation);
  const known = reservation.options.customer;
  if (known && customer && known !== customer) {
    return Problem.invalid('customer', 'must be the one that the reservation has');
  }

  const freed = merged(reservation.parts);
  const kept = request.items.map((line) => takeUnits(partsOf(line, freed), line.quantity));
  const extra = request.items
    .map((line, at) => ({ ...line, quantity: line.quantity - unitsIn(kept[at]!) }))
    .filter(({ quantity }) => quantity > 0);
  const options = { ...reservation.options, ...(customer && { customer }) };

  // Freed first, so that a unit can go from an ordinary line to one in a sale, or back.
  const cause = causeOfStep(reservation, 'edit', actor);
  const start = draft.moves.length;
  moveParts(draft, merged(freed), RELEASE, cause);
  const locations = locationsFor(kept.flat(), options, draft.rows.locations);
  const { parts: added, faults } = planOrder(
    draft,
    extra,
    { ...options, customer, locations },
    true,
  );
  if (faults.length > 0) {
    draft.undoSince(start);
    return refusalOf(faults);
  }
  moveParts(draft, added, HOLD, cause);

  const parts = merged(
    request.items.flatMap((line, at) => [...kept[at]!, ...partsOf(line, added)]),
  );
  draft.updateReservation(reservation, { parts, options });
  return { id: reservation.id, ...viewOf(reservation), items: draft.withLevels(linesOf(parts)) };
}

function partsOf({ sku, flashSaleId }: OrderLine, parts: Part[]): Part[] {
  return parts.filter((part) => part.sku === sku && part.sale?.id === flashSaleId);
}

/** Those that the hold uses come first, and are the only ones if it may not be split. */
function locationsFor(kept: Part[], options: OrderOptions, existing: string[]): string[] {
  const { locations = existing, split = true } = options;
  const used = kept.flatMap(({ location }) => location ?? []);
  const others = split || used.length === 0 ? locations : [];
  const wanted = [...new Set([...used, ...others])];
  const left = wanted.filter((code) => existing.includes(code));
  // If all have been deleted, the refusal names them.
  return left.length > 0 ? left : wanted;
}
