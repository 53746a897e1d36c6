import { CacheOverloadedError } from '../errors.js';
import { detached } from '../context.js';

/** As with load slots, a cache may have only as many as remain free: one alone gets half. */
const MAX_FLIGHTS = 10_000;

/** The one call in progress for a key, whose result all its callers share. */
export class Flight<T> {
  readonly startedAt = performance.now();
  readonly result: Promise<T>;
  private readonly controller = new AbortController();
  private waiters = 0;
  private droppable = true;

  constructor(work: (flight: Flight<T>) => Promise<T>) {
    this.result = detached(() => work(this));
  }

  /** Aborts when the last waiter leaves, unless `keep` was called. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** From now on it runs to its end, even if nobody waits: its costly part has begun. */
  keep(): void {
    this.droppable = false;
  }

  /** Counts the caller as a waiter, until its signal aborts. */
  async wait(signal?: AbortSignal): Promise<T> {
    const leave = (): void => {
      if (--this.waiters === 0 && this.droppable) this.controller.abort();
    };
    this.waiters++;
    signal?.addEventListener('abort', leave);
    try {
      return await this.result;
    } finally {
      signal?.removeEventListener('abort', leave);
    }
  }
}

/** The flights of this process, by key. */
export class Singleflight<T> {
  private readonly flights = new Map<string, Flight<T>>();
  private readonly countByPrefix = new Map<string, number>();
  private total = 0;

  get(key: string): Flight<T> | undefined {
    const flight = this.flights.get(key);
    return flight?.signal.aborted ? undefined : flight;
  }

  start(prefix: string, key: string, work: (flight: Flight<T>) => Promise<T>): Flight<T> {
    const own = this.countByPrefix.get(prefix) ?? 0;
    if (own >= MAX_FLIGHTS - this.total) throw new CacheOverloadedError();
    const flight = new Flight(work);
    this.flights.set(key, flight);
    this.count(prefix, 1);
    const forget = (): void => {
      // A dropped flight may have a successor already.
      if (this.flights.get(key) === flight) this.flights.delete(key);
      this.count(prefix, -1);
    };
    flight.result.then(forget, forget);
    return flight;
  }

  private count(prefix: string, change: number): void {
    const count = (this.countByPrefix.get(prefix) ?? 0) + change;
    if (count === 0) this.countByPrefix.delete(prefix);
    else this.countByPrefix.set(prefix, count);
    this.total += change;
  }
}
