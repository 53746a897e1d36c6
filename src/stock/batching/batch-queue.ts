import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { detached } from '../../platform/async.js';
import type { PendingOperation } from './pending-operation.js';

/** Bounds the time for which a batch keeps its rows: 500 orders, or one count of 5,000 lines. */
const MAX_BATCH_WEIGHT = 500;
/** A batch of this many operations is a sign that more are on their way. */
const BUSY_BATCH = 3;
const MAX_LINGER_MS = 10;

/** Group commit: runs one batch at a time, and all that arrive meanwhile make up the next. */
export class BatchQueue {
  private waiting: PendingOperation[] = [];
  private draining?: Promise<void>;
  private lastBatchSize = 0;
  private lingerUntil = 0;

  /**
   * `runBatch` calls {@link take}, and never rejects. With `lingers`, the batch after a busy one
   * waits for as long as that took, and so saves round trips and commits.
   */
  constructor(
    private readonly runBatch: () => Promise<void>,
    private readonly options = { lingers: false },
  ) {}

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
    this.lastBatchSize = batch.length;
    return batch;
  }

  async idle(): Promise<void> {
    await this.draining;
  }

  private async drain(): Promise<void> {
    while (this.waiting.length > 0) {
      // Not a timer: it only lets in the requests that have arrived already.
      await nextTurn();
      await (this.options.lingers ? this.lingerAndRun() : this.runBatch());
    }
    this.draining = undefined;
  }

  private async lingerAndRun(): Promise<void> {
    const lingerMs = Math.floor(this.lingerUntil - performance.now());
    if (lingerMs > 0) await sleep(lingerMs);
    const start = performance.now();
    await this.runBatch();
    const end = performance.now();
    if (this.lastBatchSize >= BUSY_BATCH) {
      this.lingerUntil = end + Math.min(end - start, MAX_LINGER_MS);
    }
  }
}
