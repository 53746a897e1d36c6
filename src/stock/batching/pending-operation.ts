import type { Operation, Success } from '../operations/operation.js';
import { malformedLines } from '../operations/request.js';

/** An operation from its admission to its answer. */
export interface PendingOperation {
  readonly operation: Operation;
  /** Its share of a batch and of the queue. See {@link weightOf}. */
  readonly weight: number;
  /** On `performance.now()`. */
  readonly deadline: number;
  readonly resolve: (success: Success) => void;
  readonly reject: (error: Error) => void;
  /** How often a batch has deferred it. */
  deferrals: number;
  /** Whether it has been sent to the contended queue, which it never leaves. */
  contended: boolean;
  answered: boolean;
}

/** One for every ten lines, or for every thousand characters of SKUs if that is more. */
export function weightOf(operation: Operation): number {
  const { request } = operation;
  // A count can have a SKU once for each location.
  const lines =
    request.kind === 'count' ? [...request.items, ...malformedLines(request)] : undefined;
  const skus = lines?.map(({ sku }) => sku ?? '') ?? operation.skus;
  const characters = skus.reduce((sum, sku) => sum + sku.length, 0);
  return Math.ceil(Math.max(skus.length / 10, characters / 1000));
}
