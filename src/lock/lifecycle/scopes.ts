import { AsyncLocalStorage } from 'node:async_hooks';
import type { Hold, Work } from '../options.js';
import type { Lease } from './lease.js';

/** A lease, and the resources by which work inside it can enter it again. */
export interface HeldLock {
  lease: Lease;
  resources: Set<string>;
}

/** One call of `withLock` or its like, and the locks that it is inside. */
export class Scope {
  readonly held: HeldLock[];
  /** Code that outlives the work keeps this scope as its async context, but holds nothing. */
  closed = false;
  outer?: Scope;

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

  /** Releases the locks that no other scope is inside. Never rejects. */
  close(): Promise<unknown> | undefined {
    this.closed = true;
    if (this.held.length === 1) return this.held[0]!.lease.leave();
    return Promise.all(this.held.map(async ({ lease }) => lease.leave()));
  }
}

/** Knows what the current async context holds. */
export class Scopes {
  private readonly current = new AsyncLocalStorage<Scope | undefined>();

  held(): HeldLock[] {
    const found: HeldLock[] = [];
    for (let scope = this.innermost(); scope; scope = scope.outer) {
      if (!scope.closed) found.push(...scope.held);
    }
    return found;
  }

  run<T>(scope: Scope, work: Work<T>): T | Promise<T> {
    scope.outer = this.innermost();
    return this.current.run(scope, work, new ScopeHold(scope.held));
  }

  detached<T>(work: () => T): T {
    return this.current.run(undefined, work);
  }

  /** Skips closed scopes, or a job that schedules its next run under a lock would chain them all. */
  private innermost(): Scope | undefined {
    let scope = this.current.getStore();
    while (scope?.closed) scope = scope.outer;
    return scope;
  }
}

/** What the work sees of its leases: the newest fencing token, and the first loss. */
class ScopeHold implements Hold {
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
