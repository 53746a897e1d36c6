import { setImmediate as nextTurn } from 'node:timers/promises';
import { detached } from '../../platform/async.js';
import type { PendingOperation } from './pending-operation.js';

/** Bounds the time for which a batch keeps its rows: 500 orders, or one count of 5,000 lines. */
const MAX_BATCH_WEIGHT = 500;

/** Group commit: runs one batch at a time, and all that arrive meanwhile make up the next. */
export class BatchQueue {
  private waiting: PendingOperation[] = [];
  private draining?: Promise<void>;

  /** `runBatch` calls {@link take}, and never rejects. */
  constructor(private readonly runBatch: () => Promise<void>) {}

  add(pending: PendingOperation): void {
    this.waiting.push(pending);
    this.draining ??= detached(() => this.drain());
  }

  /** The next batch, oldest first, without those that have passed their deadline. */
  take(): PendingOperation[] {
    const batch: PendingOperation[] = [];
    let taken = 0;
    for (let weight = 0; taken < this.waiting.length && weight < MAX_BATCH_WEIGHT; taken++) {
      const pending = this.waiting[taken]!;
      if (pending.answered) continue;
      batch.push(pending);
      weight += pending.weight;
    }
    this.waiting = this.waiting.slice(taken);
    return batch;
  }

  async idle(): Promise<void> {
    await this.draining;
  }

  private async drain(): Promise<void> {
    while (this.waiting.length > 0) {
      // Not a timer: it only lets in the requests that have arrived already.
      await nextTurn();
      await this.runBatch();
    }
    this.draining = undefined;
  }
}
