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
 */
export class TimeSlices {
  private usedMs = 0;
  private isEnding = false;
  /** For each waiting query, the function that runs it or refuses it. */
  private readonly waiting = new Set<() => void>();

  constructor(private readonly overload: Overload) {}

  /** Rejects with a 503 if it cannot begin in time. */
  run<T>(query: () => T): Promise<T> {
    return new Promise((resolve, reject: (error: Error) => void) => {
      const giveUpAt = performance.now() + MAX_WAIT_MS;
      const start = (): void => {
        try {
          if (performance.now() > giveUpAt) throw this.shed();
          resolve(this.timed(query));
        } catch (error) {
          reject(error as Error);
        }
      };
      if (this.usedMs < SLICE_MS) start();
      else if (this.waiting.size < MAX_WAITING) this.waiting.add(start);
      else reject(this.shed());
    });
  }

  private timed<T>(query: () => T): T {
    if (!this.isEnding) detached(() => setImmediate(() => this.endSlice()));
    this.isEnding = true;
    const startedAt = performance.now();
    try {
      return query();
    } finally {
      this.usedMs += performance.now() - startedAt;
    }
  }

  private endSlice(): void {
    if (this.usedMs > LONG_SLICE_MS) setTimeout(() => this.beginSlice(), this.usedMs);
    else this.beginSlice();
  }

  private beginSlice(): void {
    this.isEnding = false;
    this.usedMs = 0;
    for (const start of this.waiting) {
      if (this.usedMs >= SLICE_MS) return;
      this.waiting.delete(start);
      start();
    }
  }

  private shed(): Problem {
    this.overload.record('search_queue');
    return Problem.overloaded('Too many searches are waiting. Try again shortly.');
  }
}
