import { Injectable } from '@nestjs/common';
import { Problem } from '../platform/problem.js';
import type { Operation, OperationKind, Success } from './operations/operation.js';
import { namesSale } from './operations/request.js';

/** `replayed` had been done before; `refused` is a 4xx; `failed` is a 5xx. */
export type Outcome = 'applied' | 'replayed' | 'refused' | 'failed';

const none = (): Record<Outcome, number> => ({ applied: 0, replayed: 0, refused: 0, failed: 0 });

/** Totals since this replica started, except for `queueLength`. */
@Injectable()
export class StockCounters {
  readonly operations: Record<OperationKind, Record<Outcome, number>> = {
    count: none(),
    adjustment: none(),
    deduction: none(),
    reservation: none(),
    confirm: none(),
    release: none(),
    extend: none(),
    expire: none(),
    edit: none(),
    transfer: none(),
    shipment: none(),
    cancellation: none(),
    return: none(),
  };
  /** Sales: deductions and confirmations that were applied. */
  orders = 0;
  /** Requests with a line in a flash sale: by outcome, and for a refusal by its code. */
  readonly saleOrders: Record<string, number> = { applied: 0 };
  /** Those of the refusals that took no row lock. */
  lockFreeRefusals = 0;
  /** Committed transactions, and the operations that they decided. */
  batches = 0;
  batchedOperations = 0;
  /** How often an operation was put back because another transaction had one of its rows. */
  deferrals = 0;
  /** Batches that gave up waiting for a row, and were run again. */
  rowWaitTimeouts = 0;
  /** Operations that await their answer now. */
  queueLength = 0;

  record(request: Operation['request'], result: Success | Error): void {
    const { kind } = request;
    const outcome = outcomeOf(result);
    this.operations[kind][outcome]++;
    if (outcome === 'applied' && (kind === 'deduction' || kind === 'confirm')) this.orders++;
    if (!namesSale(request)) return;
    const label = outcome === 'refused' ? (result as Problem).code : outcome;
    this.saleOrders[label] = (this.saleOrders[label] ?? 0) + 1;
  }
}

function outcomeOf(result: Success | Error): Outcome {
  if (!(result instanceof Error)) return result.replayed ? 'replayed' : 'applied';
  return result instanceof Problem && result.status < 500 ? 'refused' : 'failed';
}
