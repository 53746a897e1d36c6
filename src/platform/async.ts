import { AsyncLocalStorage } from 'node:async_hooks';

/**
 * Runs a function outside the caller's async context. Cache loads, batches and timers serve many
 * callers, and must not inherit the transaction or the locks of whoever happened to start them.
 */
export const detached: <T>(work: () => T) => T = AsyncLocalStorage.snapshot();

const TICK_MS = 250;

/**
 * Settles like `work`, unless `check` throws first. It is called four times a second.
 *
 * Time is counted in ticks, not read from a clock. A process that was frozen for a minute has
 * waited one tick, so it first reads any answer that has arrived, instead of declaring an outage.
 */
export function supervise<T>(work: Promise<T>, check: (waitedMs: number) => void): Promise<T> {
  return new Promise((resolve, reject: (error: Error) => void) => {
    let waitedMs = 0;
    const timer = setInterval(() => {
      try {
        check((waitedMs += TICK_MS));
      } catch (error) {
        clearInterval(timer);
        reject(error as Error);
      }
    }, TICK_MS);
    void work.then(resolve, reject).then(() => clearInterval(timer));
  });
}
