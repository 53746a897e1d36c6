import type { Problem } from '../../platform/problem.js';
import type { Order } from '../orders/order.js';
import { skusOf } from '../part.js';
import { fingerprintOf, otherSpelling } from './idempotency.js';
import type { KeyedRequest, Step } from './request.js';

export interface KeyedOperation {
  request: KeyedRequest;
  skus: string[];
  /** As the caller spelt it, which is how it is stored. */
  key: string;
  otherKey: string;
  fingerprint: string;
  /** Not in the fingerprint: a retry may come with another token. */
  actor: string | null;
  /** Whose allowance it may use. */
  customer?: string;
  /** The reservation that it edits. */
  reservationId?: number;
  /** The order that it follows up, as it was before the batch. */
  order?: Order;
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

export function keyedOperation(
  key: string,
  request: KeyedRequest,
  actor: string | null,
): KeyedOperation {
  return {
    request,
    skus: skusOf(request.items),
    key,
    otherKey: otherSpelling(key),
    fingerprint: fingerprintOf(request),
    actor,
    customer: 'options' in request ? request.options?.customer : undefined,
  };
}
