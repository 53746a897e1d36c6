import { toLineError } from '../../platform/http/lines.js';
import { Problem } from '../../platform/problem.js';
import { levelOf } from '../item.js';
import { viewOf, type Reservation } from '../reservation.js';
import type { Receipt } from '../store/receipts.js';
import type { Draft } from './draft.js';
import { malformedLines, skipsBadLines } from './operation.js';
import type { Decision, KeyedOperation, Success } from './operation.js';
import { errorOf, refusalOf } from './refusals.js';
import { planLines } from './rules.js';

/**
 * Applies a count, an adjustment, a deduction or a reservation, once. It applies all lines or none,
 * unless it is a count that skips the bad ones.
 */
export function decideKeyed(draft: Draft, operation: KeyedOperation): Decision {
  const { request, key, otherKey, fingerprint, actor } = operation;
  const earlier = draft.receipts.get(key) ?? draft.receipts.get(otherKey);
  if (earlier) return earlier.fingerprint === fingerprint ? success(earlier, true) : keyReused();

  const { lines, changes, faults } = planLines(request, draft.items);
  if (faults.length > 0 && !skipsBadLines(request)) return refusalOf(faults);

  const receipt: Receipt = { id: 0, key, fingerprint, answer: '' };
  const reference = request.reference ?? null;
  const reason = request.kind === 'adjustment' ? request.reason : null;
  const cause = { operation: receipt, type: request.kind, reference, reason, actor };
  for (const change of changes) draft.move(change, cause);

  const items = lines.map((line, at) => Object.assign({}, line, levelOf(changes[at]!.item)));
  let answer: object = { items };
  if (request.kind === 'count' && request.onError) {
    const errors = [...malformedLines(request).map(toLineError), ...faults.map(errorOf)];
    answer = { items, errors };
  }
  if (request.kind === 'reservation') {
    const reservation: Omit<Reservation, 'id'> = {
      status: 'held',
      lines: request.items.map((line, at) => ({ ...line, held: changes[at]!.reservedDelta })),
      reference,
      expiresAt: draft.now + request.ttlSeconds * 1000,
      createdAt: draft.now,
    };
    draft.addReservation(receipt, reservation);
    answer = { ...viewOf(reservation), items };
  }
  receipt.answer = JSON.stringify(answer);
  draft.addReceipt(receipt);
  return success(receipt, false);
}

function success(receipt: Receipt, replayed: boolean): Success {
  return { replayed, answer: () => `{"id":${receipt.id},${receipt.answer.slice(1)}` };
}

function keyReused(): Problem {
  const detail = 'This Idempotency-Key was used for another request. Use a new key for a new one.';
  return new Problem(422, 'idempotency_key_reused', detail);
}
