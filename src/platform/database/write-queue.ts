import { Injectable } from '@nestjs/common';
import { supervise } from '../async.js';
import { Overload } from '../overload.js';
import { Problem } from '../problem.js';
import { DatabaseBusy } from './database-health.js';

const MAX_WAITING = 1000;
/** As long as a statement waits for a row. */
const MAX_WAIT_MS = 3000;

/** Runs transactions one at a time, in the order of their arrival. */
@Injectable()
export class WriteQueue {
  private isRunning = false;
  /** For each waiting transaction, the function that lets it start. */
  private readonly waiting = new Set<() => void>();

  constructor(private readonly overload: Overload) {}

  async run<T>(transaction: () => Promise<T>): Promise<T> {
    if (this.isRunning) await this.waitForTurn();
    this.isRunning = true;
    try {
      return await transaction();
    } finally {
      this.startNext();
    }
  }

  private waitForTurn(): Promise<void> {
    if (this.waiting.size >= MAX_WAITING) {
      this.overload.record('write_queue_full');
      throw Problem.overloaded('Too many writes are waiting. Try again shortly.');
    }
    let start: () => void;
    const turn = new Promise<void>((resolve) => {
      start = resolve;
      this.waiting.add(start);
    });
    return supervise(turn, (waitedMs) => {
      if (waitedMs < MAX_WAIT_MS) return;
      this.waiting.delete(start);
      this.overload.record('write_queue_timeout');
      throw new DatabaseBusy();
    });
  }

  private startNext(): void {
    const [start] = this.waiting;
    this.isRunning = start !== undefined;
    if (!start) return;
    this.waiting.delete(start);
    start();
  }
}
