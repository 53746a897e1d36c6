import type { Problem } from '../../platform/problem.js';
import { newOrder } from '../orders/order.js';
import { linesOf } from '../part.js';
import { viewOf } from '../reservation.js';
import type { Receipt } from '../store/receipts.js';
import type { Cause, Draft } from './draft.js';
import { HOLD, moveParts, selling } from './effects.js';
import type { OrderRequest } from './request.js';
import { planOrder } from './plan-order.js';
import { refusalOf } from './refusals.js';

/** A deduction or a reservation. `receipt` stands for the id that it will have. */
export function decideOrder(
  draft: Draft,
  request: OrderRequest,
  cause: Cause,
  receipt: Receipt,
): object | Problem {
  const { options = {} } = request;
  const { reference } = cause;
  const holds = request.kind === 'reservation';
  const { parts, faults } = planOrder(draft, request.items, options, holds);
  if (faults.length > 0) return refusalOf(faults);
  moveParts(draft, parts, holds ? HOLD : selling(options), cause);
  const items = draft.withLevels(linesOf(parts));

  if (!holds) {
    // Its units must not stay unshipped for ever because retention has deleted its receipt.
    if (options.awaitsShipment)
      draft.newOrders.set(receipt, newOrder(0, { parts, options, reference }));
    return { items, reference, ...options };
  }
  const reservation = {
    status: 'held',
    parts,
    options,
    reference,
    expiresAt: draft.now + request.ttlSeconds * 1000,
    createdAt: draft.now,
  } as const;
  draft.newReservations.set(receipt, reservation);
  return { ...viewOf(reservation), items };
}
