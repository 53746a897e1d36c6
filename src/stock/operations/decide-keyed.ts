import { toLineError } from '../../platform/http/lines.js';
import { Problem } from '../../platform/problem.js';
import { levelOf } from '../item.js';
import { linesOf } from '../part.js';
import { viewOf } from '../reservation.js';
import type { Receipt } from '../store/receipts.js';
import type { Cause, Change, Draft } from './draft.js';
import { HOLD, moveParts, SELL } from './effects.js';
import { isOrder, malformedLines, skipsBadLines } from './operation.js';
import type { Decision, KeyedOperation, KeyedRequest, OrderRequest, Success } from './operation.js';
import { errorOf, refusalOf, type Fault } from './refusals.js';
import { planAdjustment, planCount, planOrder } from './rules.js';

/**
 * Applies a count, an adjustment, a deduction or a reservation, once. It applies all lines or none,
 * unless it is a count that skips the bad ones.
 */
export function decideKeyed(draft: Draft, operation: KeyedOperation): Decision {
  const { request, key, otherKey, fingerprint, actor } = operation;
  const earlier = draft.rows.receipts.get(key) ?? draft.rows.receipts.get(otherKey);
  if (earlier) return earlier.fingerprint === fingerprint ? success(earlier, true) : keyReused();

  const receipt: Receipt = { id: 0, key, fingerprint, answer: '' };
  const reference = request.reference ?? null;
  const reason = request.kind === 'adjustment' ? request.reason : null;
  const cause = { operation: receipt, type: request.kind, reference, reason, actor };
  const answer = isOrder(request)
    ? order(draft, request, cause, receipt)
    : correct(draft, request, cause);
  if (answer instanceof Problem) return answer;
  receipt.answer = JSON.stringify(answer);
  draft.addReceipt(receipt);
  return success(receipt, false);
}

function order(draft: Draft, request: OrderRequest, cause: Cause, receipt: Receipt): object {
  const { options = {} } = request;
  const holds = request.kind === 'reservation';
  const { parts, faults } = planOrder(draft, request.items, options, holds);
  if (faults.length > 0) return refusalOf(faults);
  moveParts(draft, parts, holds ? HOLD : SELL, cause);
  const items = linesOf(parts).map((line) => withLevel(draft, line));
  if (!holds) return { items, ...options };

  const reservation = {
    status: 'held',
    parts,
    options,
    reference: cause.reference,
    expiresAt: draft.now + request.ttlSeconds * 1000,
    createdAt: draft.now,
  } as const;
  draft.addReservation(receipt, reservation);
  return { ...viewOf(reservation), items };
}

function correct(draft: Draft, request: Exclude<KeyedRequest, OrderRequest>, cause: Cause): object {
  const lines: { sku: string }[] = [];
  const changes: Change[] = [];
  const faults: Fault[] = [];
  for (const line of request.items) {
    const item = draft.rows.items.get(line.sku);
    if (!item || item.retired) {
      faults.push({ sku: line.sku, code: 'sku_not_found' });
      continue;
    }
    const outcome = 'delta' in line ? planAdjustment(line, item) : planCount(line, item);
    if ('code' in outcome) {
      faults.push(outcome);
    } else {
      lines.push(line);
      changes.push(outcome);
    }
  }
  if (faults.length > 0 && !skipsBadLines(request)) return refusalOf(faults);
  for (const change of changes) draft.move(change, cause);
  const items = lines.map((line) => withLevel(draft, line));
  if (request.kind !== 'count' || !request.onError) return { items };
  return { items, errors: [...malformedLines(request).map(toLineError), ...faults.map(errorOf)] };
}

function withLevel(draft: Draft, line: { sku: string }): object {
  return Object.assign({}, line, levelOf(draft.rows.items.get(line.sku)!));
}

function success(receipt: Receipt, replayed: boolean): Success {
  return { replayed, answer: () => `{"id":${receipt.id},${receipt.answer.slice(1)}` };
}

function keyReused(): Problem {
  const detail = 'This Idempotency-Key was used for another request. Use a new key for a new one.';
  return new Problem(422, 'idempotency_key_reused', detail);
}
