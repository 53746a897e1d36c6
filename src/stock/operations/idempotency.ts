import { hash } from 'node:crypto';
import type { OrderLine } from '../part.js';
import { lineKey, malformedLines } from './request.js';
import type { AdjustmentLine, CountLine, KeyedRequest } from './request.js';

/**
 * `o-1` and the IETF draft's quoted `"o-1"` are one key. Both are looked up, and neither is
 * normalised for storing: a retry may reach a 0.1 replica, which looks only for what it was sent.
 */
export function otherSpelling(key: string): string {
  if (!/["\\]/.test(key)) return `"${key}"`;
  const quoted = /^"((?:[^"\\]|\\["\\])+)"$/.exec(key)?.[1];
  return quoted ? quoted.replace(/\\(.)/g, '$1') : `"${key.replace(/["\\]/g, '\\$&')}"`;
}

/**
 * Equal for requests that mean the same, however their JSON was laid out. Fingerprints are stored:
 * a change here would turn the retry of an earlier request into a 422.
 */
export function fingerprintOf(request: KeyedRequest): string {
  const lines = request.items.map(meaningOfLine).sort(([a], [b]) => (a < b ? -1 : 1));
  const ttlSeconds = 'ttlSeconds' in request ? request.ttlSeconds : null;
  const meaning = [
    request.kind,
    request.reference,
    request.reason,
    ttlSeconds,
    lines,
    ...laterFields(request),
  ];
  return hash('sha256', JSON.stringify(meaning), 'base64url').slice(0, 22);
}

function meaningOfLine(
  line: { sku: string } & Partial<OrderLine & AdjustmentLine & CountLine>,
): [string, ...unknown[]] {
  const { quantity, delta, onHand, onShelf, expectedOnHand } = line;
  return [lineKey(line), quantity ?? delta ?? onHand ?? { onShelf }, expectedOnHand];
}

/** Empty for every request that version 0.1.0 accepted. */
function laterFields(request: KeyedRequest): unknown[] {
  switch (request.kind) {
    case 'count':
      return request.onError
        ? [
            request.onError,
            malformedLines(request)
              .map(({ sku }) => sku)
              .sort(),
          ]
        : [];
    case 'adjustment':
      return [];
    case 'transfer':
      return [request.from, request.to];
    case 'deduction':
    case 'reservation':
      return request.options ? [request.options] : [];
    case 'edit':
      return [request.reservationId, request.customer];
    default:
      return [request.orderId, request.restock ?? true];
  }
}
