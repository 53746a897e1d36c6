import { AsyncLocalStorage } from 'node:async_hooks';
import type { Hold, Work } from '../options.js';
import type { Lease } from './lease.js';

/** A lease, and the resources by which work inside it can enter it again. */
export interface HeldLock {
  lease: Lease;
  resources: Set<string>;
}

/** One call of `withLock` or its like, and the locks that it is inside. */
export class CriticalSection {
  readonly held: HeldLock[];
  /** Code that outlives the work keeps this section as its async context, but holds nothing. */
  closed = false;
  outer?: CriticalSection;

  constructor(reentered: HeldLock[] = []) {
    this.held = [...reentered];
    for (const { lease } of reentered) lease.users++;
  }

  add(lock: HeldLock): void {
    lock.lease.users++;
    this.held.push(lock);
    this.throwIfLost();
  }

  throwIfLost(): void {
    for (const { lease } of this.held) {
      const lost = lease.check();
      if (lost) throw lost;
    }
  }

  /** Releases the locks that no other section is inside. Never rejects. */
  close(): Promise<unknown> | undefined {
    this.closed = true;
    if (this.held.length === 1) return this.held[0]!.lease.leave();
    return Promise.all(this.held.map(async ({ lease }) => lease.leave()));
  }
}

/** Knows what the current async context holds. */
export class Sections {
  private readonly current = new AsyncLocalStorage<CriticalSection | undefined>();

  held(): HeldLock[] {
    const found: HeldLock[] = [];
    for (let section = this.innermost(); section; section = section.outer) {
      if (!section.closed) found.push(...section.held);
    }
    return found;
  }

  run<T>(section: CriticalSection, work: Work<T>): T | Promise<T> {
    section.outer = this.innermost();
    return this.current.run(section, work, new SectionHold(section.held));
  }

  detached<T>(work: () => T): T {
    return this.current.run(undefined, work);
  }

  /** Skips closed sections, or a job that schedules its next run under a lock would chain them all. */
  private innermost(): CriticalSection | undefined {
    let section = this.current.getStore();
    while (section?.closed) section = section.outer;
    return section;
  }
}

/** What the work sees of its leases: the newest fencing token, and the first loss. */
class SectionHold implements Hold {
  readonly fence: number;
  readonly #held: HeldLock[];
  #signal?: AbortSignal;

  constructor(held: HeldLock[]) {
    this.#held = held;
    this.fence = held.reduce((newest, { lease }) => Math.max(newest, lease.fence), 0);
  }

  get signal(): AbortSignal {
    const signals = this.#held.map(({ lease }) => lease.signal);
    return (this.#signal ??= signals.length > 1 ? AbortSignal.any(signals) : signals[0]!);
  }
}
