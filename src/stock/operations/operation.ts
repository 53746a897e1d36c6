import { hash } from 'node:crypto';
import type { MalformedLine, OnError } from '../../platform/http/lines.js';
import type { Problem } from '../../platform/problem.js';
import type { OrderOptions } from '../reservation.js';

export interface OrderLine {
  sku: string;
  quantity: number;
  flashSaleId?: number;
}

export interface AdjustmentLine {
  sku: string;
  delta: number;
}

export interface CountLine {
  sku: string;
  onHand: number;
  expectedOnHand?: number;
}

/** A request that sells or holds units. */
export type OrderRequest = { items: OrderLine[]; options?: OrderOptions } & (
  { kind: 'deduction' } | { kind: 'reservation'; ttlSeconds: number }
);

/** What a caller asks for under an idempotency key. No two lines have the same {@link lineKey}. */
export type KeyedRequest = { reference?: string | null } & (
  | { kind: 'count'; items: CountLine[]; onError?: OnError; malformed?: MalformedLine[] }
  | { kind: 'adjustment'; items: AdjustmentLine[]; reason: string }
  | OrderRequest
);

/** What can happen to a held reservation. Its status makes a repeat harmless, so it needs no key. */
export type Step =
  { kind: 'confirm' | 'release' | 'expire' } | { kind: 'extend'; ttlSeconds: number };

export interface KeyedOperation {
  request: KeyedRequest;
  skus: string[];
  /** As the caller spelt it, which is how it is stored. */
  key: string;
  otherKey: string;
  fingerprint: string;
  /** Not in the fingerprint: a retry may come with another token. */
  actor: string | null;
}

export interface StepOperation {
  request: Step;
  skus: string[];
  reservationId: number;
  actor: string | null;
}

/** The unit that is queued, decided and answered. Its `skus` are sorted. */
export type Operation = KeyedOperation | StepOperation;
export type OperationKind = Operation['request']['kind'];

export interface Success {
  /** It had been done before, and changed nothing this time. */
  replayed: boolean;
  /** The body, as JSON. To be called after the commit, when the operation has its id. */
  answer(): string;
}

export type Decision = Success | Problem;

export function isOrder(request: Operation['request']): request is OrderRequest {
  return request.kind === 'deduction' || request.kind === 'reservation';
}

export function namesSale(request: Operation['request']): request is OrderRequest {
  return isOrder(request) && request.items.some((line) => line.flashSaleId !== undefined);
}

/** Tells the lines of one request apart, and sorts by SKU. */
export function lineKey({ sku, flashSaleId }: { sku: string; flashSaleId?: number }): string {
  return flashSaleId === undefined ? sku : `${sku}\0${flashSaleId}`;
}

/** Whether it applies its good lines although it has bad ones. */
export function skipsBadLines(request: Operation['request']): boolean {
  return request.kind === 'count' && request.onError === 'skip';
}

/** The lines of a count that failed validation, and are only there to be reported. */
export function malformedLines(request: Operation['request']): MalformedLine[] {
  return (request.kind === 'count' && request.malformed) || [];
}

export function keyedOperation(
  key: string,
  request: KeyedRequest,
  actor: string | null,
): KeyedOperation {
  const lines = request.items.toSorted((a, b) => (lineKey(a) < lineKey(b) ? -1 : 1));
  const skus = lines.map((line) => line.sku).filter((sku, at, all) => sku !== all[at - 1]);
  return {
    request,
    skus,
    key,
    otherKey: otherSpelling(key),
    fingerprint: fingerprintOf(request, lines),
    actor,
  };
}

/**
 * `o-1` and the IETF draft's quoted `"o-1"` are one key. Both are looked up, and neither is
 * normalised for storing: a retry may reach a 0.1 replica, which looks only for what it was sent.
 */
function otherSpelling(key: string): string {
  if (!/["\\]/.test(key)) return `"${key}"`;
  const quoted = /^"((?:[^"\\]|\\["\\])+)"$/.exec(key)?.[1];
  return quoted ? quoted.replace(/\\(.)/g, '$1') : `"${key.replace(/["\\]/g, '\\$&')}"`;
}

/**
 * Equal for requests that mean the same, however their JSON was laid out. Fingerprints are stored:
 * a change here would turn the retry of an earlier request into a 422.
 */
function fingerprintOf(
  request: KeyedRequest,
  lines: ({ sku: string } & Partial<OrderLine & AdjustmentLine & CountLine>)[],
): string {
  const meaning: unknown[] = [
    request.kind,
    request.reference,
    'reason' in request ? request.reason : null,
    'ttlSeconds' in request ? request.ttlSeconds : null,
    lines.map((line) => [
      lineKey(line),
      line.quantity ?? line.delta ?? line.onHand,
      line.expectedOnHand,
    ]),
  ];
  if ('options' in request && request.options) meaning.push(request.options);
  if (request.kind === 'count' && request.onError) {
    meaning.push(
      request.onError,
      malformedLines(request)
        .map(({ sku }) => sku)
        .sort(),
    );
  }
  return hash('sha256', JSON.stringify(meaning), 'base64url').slice(0, 22);
}
