import { Problem } from '../../platform/problem.js';
import type { Receipt } from '../store/receipts.js';
import { decideCorrection, decideTransfer } from './decide-correction.js';
import { decideEdit } from './decide-edit.js';
import { decideFollowUp } from './decide-follow-up.js';
import { decideOrder } from './decide-order.js';
import type { Draft } from './draft.js';
import type { Decision, KeyedOperation, Success } from './operation.js';

/**
 * Applies a request once for its idempotency key. It applies all lines or none, unless it is a count
 * that skips the bad ones.
 */
export function decideKeyed(draft: Draft, operation: KeyedOperation): Decision {
  const { key, otherKey, fingerprint } = operation;
  const earlier = draft.rows.receipts.get(key) ?? draft.rows.receipts.get(otherKey);
  if (earlier) return earlier.fingerprint === fingerprint ? success(earlier, true) : keyReused();

  const receipt: Receipt = { id: 0, key, fingerprint, answer: '' };
  const answer = apply(draft, operation, receipt);
  if (answer instanceof Problem) return answer;
  receipt.answer = JSON.stringify(answer);
  draft.addReceipt(receipt);
  return success(receipt, false);
}

/** Returns the body of the answer, or a refusal. */
function apply(draft: Draft, operation: KeyedOperation, receipt: Receipt): object | Problem {
  const { request, actor } = operation;
  const { reference = null, reason = null } = request;
  const cause = { operation: receipt, type: request.kind, reference, reason, actor };
  switch (request.kind) {
    case 'count':
    case 'adjustment':
      return decideCorrection(draft, request, cause);
    case 'transfer':
      return decideTransfer(draft, request, cause);
    case 'deduction':
    case 'reservation':
      return decideOrder(draft, request, cause, receipt);
    case 'edit':
      return decideEdit(draft, request, operation);
    default:
      return decideFollowUp(draft, request, cause, operation.order!);
  }
}

/** An answer has the id of its receipt, unless it has one of its own, as that of an edit does. */
function success(receipt: Receipt, replayed: boolean): Success {
  const hasId = receipt.answer.startsWith('{"id":');
  return {
    replayed,
    answer: () => (hasId ? receipt.answer : `{"id":${receipt.id},${receipt.answer.slice(1)}`),
  };
}

function keyReused(): Problem {
  const detail = 'This Idempotency-Key was used for another request. Use a new key for a new one.';
  return new Problem(422, 'idempotency_key_reused', detail);
}
