import { LockBusyError, LockError, LockLostError, LockUnavailableError } from '../errors.js';
import type { LockCounters, LockModuleOptions, LockOptions, WaitOptions } from '../options.js';
import type { Hold, Work } from '../options.js';
import type { Claim, LeasedClaim, LockStore, Ticket, Wake } from '../store.js';
import { Lease } from './lease.js';
import { Scopes, type Holding } from './scopes.js';
import { WaitingRoom, type Grant, type Request } from './waiting-room.js';

const DEFAULT_WATCHDOG_MS = 30_000;

export interface LeaseRequest extends Omit<Request<Claim>, 'claim'> {
  /** The keys by which work under this lease re-enters it. */
  keys: string[];
  claim(ticket: Ticket, leaseMs: number): LeasedClaim;
}

/** What a scoped call needs: holdings of its context to enter again, something new, or both. */
export interface Plan {
  reenter?: Holding[];
  take?: LeaseRequest;
}

/** The steps that all primitives share: wait, hold, renew, release, and shut down. */
export class Lifecycle {
  readonly counters: LockCounters = {
    acquired: 0,
    waited: 0,
    waitMs: 0,
    busy: 0,
    unavailable: 0,
    lost: 0,
  };
  readonly scopes = new Scopes();
  readonly store: LockStore;
  private readonly room = new WaitingRoom(this.counters);
  private readonly leases = new Set<Lease>();
  private opened?: Promise<void>;
  private closed?: LockUnavailableError;

  constructor(
    private readonly options: LockModuleOptions,
    createStore: (issuer: string, wake: Wake) => LockStore,
  ) {
    this.store = createStore(this.room.tickets.issuer, (ticketId) => this.room.wake(ticketId));
  }

  open(): Promise<void> {
    return (this.opened ??= this.store.open());
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.opened ??= Promise.resolve();
    this.closed = new LockUnavailableError('the application is shutting down');
    await this.room.cancelAll(this.closed);
    await Promise.all([...this.leases].map((lease) => lease.revoke('the application shut down')));
    await this.store.close();
  }

  /** Runs one step in the store that waits for nobody. */
  async ask<T>(step: () => Promise<T>): Promise<T> {
    await this.open();
    try {
      if (!this.closed) return await step();
    } catch (cause) {
      this.counters.unavailable++;
      throw new LockUnavailableError(cause);
    }
    throw this.closed;
  }

  async acquire<C extends Claim>(request: Request<C>, options: WaitOptions): Promise<Grant<C>> {
    this.options.beforeAcquire?.();
    try {
      await this.open();
      if (this.closed) throw this.closed;
      const grant = await this.room.acquire(request, options);
      this.counters.acquired++;
      return grant;
    } catch (error) {
      if (error instanceof LockBusyError) this.counters.busy++;
      if (error instanceof LockUnavailableError) this.counters.unavailable++;
      throw error;
    }
  }

  /** Runs the work under the plan. Its own error comes first; then a loss; then its result. */
  async hold<T>(plan: Plan, options: LockOptions, work: Work<T>): Promise<T> {
    const holdings = await this.enter(plan, options);
    let result: T;
    try {
      result = await this.scopes.run(holdings, work);
    } catch (error) {
      // Node's own functions wrap the reason of an aborted signal.
      const aborted = error instanceof Error && error.name === 'AbortError';
      throw aborted && error.cause instanceof LockLostError ? error.cause : error;
    } finally {
      await leave(holdings);
    }
    throwIfLost(holdings);
    return result;
  }

  /** Like `hold`, for work that needs no lock to be correct, and so no word of how it ended. */
  async holdIfPossible<T>(
    plan: Plan,
    options: LockOptions,
    work: Work<T, Hold | undefined>,
  ): Promise<T> {
    let holdings: Holding[];
    try {
      holdings = await this.enter(plan, options);
    } catch (error) {
      if (!(error instanceof LockError) || options.signal?.aborted) throw error;
      return work(undefined);
    }
    try {
      return await this.scopes.run(holdings, work);
    } finally {
      void leave(holdings);
    }
  }

  /** Takes what the plan lacks. The caller must `leave` what it gets. */
  private async enter({ reenter = [], take }: Plan, options: LockOptions): Promise<Holding[]> {
    options.signal?.throwIfAborted();
    const holdings = [...reenter];
    for (const { lease } of holdings) lease.enter();
    try {
      throwIfLost(holdings);
      if (take) holdings.push(await this.lease(take, options));
      throwIfLost(holdings);
      return holdings;
    } catch (error) {
      await leave(holdings);
      throw error;
    }
  }

  private async lease(request: LeaseRequest, options: LockOptions): Promise<Holding> {
    const { subject, queue, several, nested, keys } = request;
    const leaseMs =
      options.leaseMs ?? options.watchdogMs ?? this.options.watchdogMs ?? DEFAULT_WATCHDOG_MS;
    const claim = (ticket: Ticket): LeasedClaim => request.claim(ticket, leaseMs);
    const grant = await this.acquire({ subject, queue, several, nested, claim }, options);
    const renewed = options.leaseMs === undefined;
    const lease = new Lease(grant, { subject, leaseMs, renewed, onEnd: this.forget });
    this.leases.add(lease);
    lease.enter();
    if (this.closed) void lease.revoke('the application shut down');
    return { lease, keys: new Set(keys) };
  }

  private readonly forget = (lease: Lease): void => {
    this.leases.delete(lease);
    if (lease.lost) this.counters.lost++;
  };
}

function throwIfLost(holdings: Holding[]): void {
  for (const { lease } of holdings) {
    const lost = lease.check();
    if (lost) throw lost;
  }
}

function leave(holdings: Holding[]): Promise<unknown> {
  return Promise.all(holdings.map(({ lease }) => lease.leave()));
}
