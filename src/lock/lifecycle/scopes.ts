import { AsyncLocalStorage } from 'node:async_hooks';
import type { Hold, Work } from '../options.js';
import type { Lease } from './lease.js';

/** A lease, and the keys by which work inside it can enter it again. */
export interface Holding {
  lease: Lease;
  keys: Set<string>;
}

interface Scope {
  /** Emptied when the work ends: what outlives it keeps the context, but owns nothing. */
  holdings: Holding[];
  outer?: Scope;
}

/** Knows what the current async context holds. */
export class Scopes {
  private readonly current = new AsyncLocalStorage<Scope | undefined>();

  holdings(): Holding[] {
    const found: Holding[] = [];
    for (let scope = this.innermost(); scope; scope = scope.outer) found.push(...scope.holdings);
    return found;
  }

  async run<T>(holdings: Holding[], work: Work<T>): Promise<T> {
    const scope: Scope = { holdings, outer: this.innermost() };
    try {
      return await this.current.run(scope, work, new ScopeHold(holdings));
    } finally {
      scope.holdings = [];
    }
  }

  detached<T>(work: () => T): T {
    return this.current.run(undefined, work);
  }

  /** Skips ended scopes, or a job that schedules its next run under a lock would chain them all. */
  private innermost(): Scope | undefined {
    let scope = this.current.getStore();
    while (scope?.holdings.length === 0) scope = scope.outer;
    return scope;
  }
}

/** What the work sees of its leases: the newest fence, and the first loss. */
class ScopeHold implements Hold {
  readonly fence: number;
  readonly #holdings: Holding[];
  #signal?: AbortSignal;

  constructor(holdings: Holding[]) {
    this.#holdings = holdings;
    this.fence = holdings.reduce((newest, { lease }) => Math.max(newest, lease.fence), 0);
  }

  get signal(): AbortSignal {
    const signals = this.#holdings.map(({ lease }) => lease.signal);
    return (this.#signal ??= signals.length > 1 ? AbortSignal.any(signals) : signals[0]!);
  }
}
