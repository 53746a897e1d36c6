import { Problem } from '../../platform/problem.js';
import { isOverdue, viewOf, type Reservation, type ReservationStatus } from '../reservation.js';
import type { Draft } from './draft.js';
import { CONFIRM, moveParts, RELEASE } from './effects.js';
import type { Decision, Step, StepOperation } from './operation.js';

const MOVEMENT = { confirmed: 'confirmation', released: 'release', expired: 'expiry' } as const;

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
  const reservation = draft.rows.reservations.get(reservationId);
  if (!reservation) return Problem.notFound('reservation', reservationId);
  // Only a row deleted by hand is missing, and that must not fail the whole batch.
  const lost = reservation.parts.find(({ sku }) => !draft.rows.items.has(sku));
  if (lost) return Problem.notFound('sku', lost.sku);
  const wasHeld = reservation.status === 'held';

  // The deadline decides, and not whether a sweep has come by yet. No caller is its actor.
  if (isOverdue(reservation, draft.now)) end(draft, reservation, 'expired', null);
  else if (wasHeld) take(draft, reservation, operation);

  const { id, status } = reservation;
  if (!SATISFIED_BY[request.kind].includes(status)) {
    return new Problem(409, `reservation_${status}`, `Reservation ${id} is already ${status}.`);
  }
  const answer = { id, ...viewOf(reservation) };
  const changed = wasHeld && (request.kind !== 'expire' || status === 'expired');
  return { replayed: !changed, answer: () => JSON.stringify(answer) };
}

function take(
  draft: Draft,
  reservation: Reservation,
  { request: step, actor }: StepOperation,
): void {
  if (step.kind === 'confirm') end(draft, reservation, 'confirmed', actor);
  if (step.kind === 'release') end(draft, reservation, 'released', actor);
  if (step.kind === 'extend') {
    draft.updateReservation(reservation, { expiresAt: draft.now + step.ttlSeconds * 1000 });
  }
}

function end(
  draft: Draft,
  reservation: Reservation,
  status: keyof typeof MOVEMENT,
  actor: string | null,
): void {
  draft.updateReservation(reservation, { status });
  const { reference } = reservation;
  const cause = { operation: reservation, type: MOVEMENT[status], reference, reason: null, actor };
  moveParts(draft, reservation.parts, status === 'confirmed' ? CONFIRM : RELEASE, cause);
}
