import { Problem } from '../../platform/problem.js';
import {
  merged,
  narrowestFirst,
  pickable,
  takeUnits,
  unitsIn,
  type OrderLine,
  type Part,
} from '../part.js';
import { isOverdue, viewOf, type Reservation, type ReservationStatus } from '../reservation.js';
import type { Cause, Draft } from './draft.js';
import { confirming, moveParts, RELEASE } from './effects.js';
import type { Decision, StepOperation } from './operation.js';
import type { Step } from './request.js';
import { refusalOf, type Fault } from './refusals.js';

/** The statuses in which a step has what it wanted. In any other, it came too late. */
const SATISFIED_BY: Record<Step['kind'], ReservationStatus[]> = {
  confirm: ['confirmed'],
  release: ['released', 'expired'],
  extend: ['held'],
  expire: ['held', 'confirmed', 'released', 'expired'],
};

/** A reservation leaves `held` once, and that is when its units move. */
export function decideStep(draft: Draft, operation: StepOperation): Decision {
  const { request, reservationId } = operation;
  const wasHeld = draft.rows.reservations.get(reservationId)?.status === 'held';
  const reservation = currentReservation(draft, reservationId);
  if (reservation instanceof Problem) return reservation;

  const refusal =
    reservation.status === 'held' ? applyStep(draft, reservation, operation) : undefined;
  if (refusal) return refusal;
  const { id, status } = reservation;
  if (!SATISFIED_BY[request.kind].includes(status)) return tooLate(reservation);
  if (request.kind === 'confirm' && request.items && !wasHeld) {
    const { faults, rest } = choose(reservation.parts, request.items);
    if (faults.length > 0 || rest.length > 0) return tooLate(reservation, ', with other items');
  }
  const answer = { id, ...viewOf(reservation) };
  const changed = wasHeld && (request.kind !== 'expire' || status === 'expired');
  return { replayed: !changed, answer: () => JSON.stringify(answer) };
}

/** Expires it first if it is overdue: the deadline decides, and not whether a sweep has come by. */
export function currentReservation(draft: Draft, id: number): Reservation | Problem {
  const reservation = draft.rows.reservations.get(id);
  if (!reservation) return Problem.notFound('reservation', id);
  const lost = draft.lostSku(reservation.parts);
  if (lost) return lost;
  if (isOverdue(reservation, draft.now)) {
    draft.updateReservation(reservation, { status: 'expired' });
    moveParts(draft, reservation.parts, RELEASE, causeOfStep(reservation, 'expiry', null));
  }
  return reservation;
}

export function tooLate({ id, status }: Reservation, more = ''): Problem {
  return new Problem(
    409,
    `reservation_${status}`,
    `Reservation ${id} is already ${status}${more}.`,
  );
}

export function causeOfStep(
  reservation: Reservation,
  type: Cause['type'],
  actor: string | null,
): Cause {
  return { operation: reservation, type, reference: reservation.reference, reason: null, actor };
}

function applyStep(
  draft: Draft,
  reservation: Reservation,
  { request: step, actor }: StepOperation,
): Problem | undefined {
  if (step.kind === 'confirm') return confirm(draft, reservation, step.items, actor);
  if (step.kind === 'release') {
    draft.updateReservation(reservation, { status: 'released' });
    moveParts(draft, reservation.parts, RELEASE, causeOfStep(reservation, 'release', actor));
  }
  if (step.kind === 'extend') {
    draft.updateReservation(reservation, { expiresAt: draft.now + step.ttlSeconds * 1000 });
  }
}

/** With `items`, the rest is released, and the reservation keeps only what was sold. */
function confirm(
  draft: Draft,
  reservation: Reservation,
  items: OrderLine[] | undefined,
  actor: string | null,
): Problem | undefined {
  if (items) {
    const { faults, chosen, rest } = choose(reservation.parts, items);
    if (faults.length > 0) return refusalOf(faults);
    moveParts(draft, rest, RELEASE, causeOfStep(reservation, 'release', actor));
    if (rest.length > 0) draft.updateReservation(reservation, { parts: chosen });
  }
  draft.updateReservation(reservation, { status: 'confirmed' });
  const { parts, options } = reservation;
  moveParts(draft, parts, confirming(options), causeOfStep(reservation, 'confirmation', actor));
}

/** Divides parts into the first units that `lines` name, and the rest. Both keep their order. */
function choose(
  parts: Part[],
  lines: OrderLine[],
): { chosen: Part[]; rest: Part[]; faults: Fault[] } {
  const rest = parts.map((part) => ({ ...part }));
  const faults: Fault[] = [];
  for (const line of narrowestFirst(lines)) {
    const { sku, quantity: requested } = line;
    const left = unitsIn(takeUnits(pickable(line, rest), requested));
    if (left < requested) faults.push({ code: 'exceeds_reservation', sku, requested, left });
  }
  const chosen = parts.map((part, at) => ({
    ...part,
    quantity: part.quantity - rest[at]!.quantity,
  }));
  return { chosen: merged(chosen), rest: merged(rest), faults };
}
