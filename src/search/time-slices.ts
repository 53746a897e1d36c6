import { detached } from '../platform/async.js';
import type { Overload } from '../platform/overload.js';
import { Problem } from '../platform/problem.js';

/** How long queries may run before the event loop gets a turn. */
const SLICE_MS = 5;
/** A slice that took longer than this is followed by a pause of the same length. */
const LONG_SLICE_MS = 25;
const MAX_WAIT_MS = 2000;
const MAX_WAITING = 5000;

/**
 * Keeps queries of the index, which never yield, from taking the event loop. An order needs several
 * turns of the loop, and would otherwise wait in each for every query that had arrived.
 *
 * The queries of one turn run back to back at its end. That is quicker than running each between
 * the parsing and the writing of HTTP, which push the index out of the processor's cache.
 */
export class TimeSlices {
  /** A slice is due or running, or the pause after one has not ended. */
  private isBusy = false;
  /** For each waiting query, the function that runs it or refuses it. */
  private readonly waiting = new Set<() => void>();

  constructor(private readonly overload: Overload) {}

  /** Rejects with a 503 if it cannot begin in time. */
  run<T>(query: () => T): Promise<T> {
    if (this.waiting.size >= MAX_WAITING) return Promise.reject(this.shed());
    return new Promise((resolve, reject: (error: Error) => void) => {
      const giveUpAt = performance.now() + MAX_WAIT_MS;
      this.waiting.add(() => {
        try {
          if (performance.now() > giveUpAt) throw this.shed();
          resolve(query());
        } catch (error) {
          reject(error as Error);
        }
      });
      if (!this.isBusy) detached(() => this.scheduleSlice());
    });
  }

  private scheduleSlice(): void {
    this.isBusy = this.waiting.size > 0;
    if (this.isBusy) setImmediate(() => this.runSlice());
  }

  private runSlice(): void {
    const startedAt = performance.now();
    let usedMs = 0;
    for (const start of this.waiting) {
      this.waiting.delete(start);
      start();
      usedMs = performance.now() - startedAt;
      if (usedMs >= SLICE_MS) break;
    }
    if (usedMs > LONG_SLICE_MS) setTimeout(() => this.scheduleSlice(), usedMs);
    else this.scheduleSlice();
  }

  private shed(): Problem {
    this.overload.record('search_queue');
    return Problem.overloaded('Too many searches are waiting. Try again shortly.');
  }
}
