import { AsyncLocalStorage } from 'node:async_hooks';
import type { Hold, Work } from '../options.js';
import type { Lease } from './lease.js';

/** A lease, and the resources by which work inside it can enter it again. */
export interface HeldLock {
  lease: Lease;
  resources: Set<string>;
}

interface Scope {
  /** Emptied when the work ends: what outlives it keeps the context, but owns nothing. */
  held: HeldLock[];
  outer?: Scope;
}

/** Knows what the current async context holds. */
export class Scopes {
  private readonly current = new AsyncLocalStorage<Scope | undefined>();

  held(): HeldLock[] {
    const found: HeldLock[] = [];
    for (let scope = this.innermost(); scope; scope = scope.outer) found.push(...scope.held);
    return found;
  }

  async run<T>(held: HeldLock[], work: Work<T>): Promise<T> {
    const scope: Scope = { held, outer: this.innermost() };
    try {
      return await this.current.run(scope, work, new ScopeHold(held));
    } finally {
      scope.held = [];
    }
  }

  detached<T>(work: () => T): T {
    return this.current.run(undefined, work);
  }

  /** Skips ended scopes, or a job that schedules its next run under a lock would chain them all. */
  private innermost(): Scope | undefined {
    let scope = this.current.getStore();
    while (scope?.held.length === 0) scope = scope.outer;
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
