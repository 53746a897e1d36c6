import { Injectable } from '@nestjs/common';
import type { OperationKind } from './operations/operation.js';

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
  };
  /** Sales: deductions and confirmations that were applied. */
  orders = 0;
  /** Committed transactions, and the operations that they decided. */
  batches = 0;
  batchedOperations = 0;
  /** Operations that await their answer now. */
  queueLength = 0;

  record(kind: OperationKind, outcome: Outcome): void {
    this.operations[kind][outcome]++;
    if (outcome === 'applied' && (kind === 'deduction' || kind === 'confirm')) this.orders++;
  }
}
