import { Logger } from '@nestjs/common';
import { LockBusyError, LockError, LockLostError, LockUnavailableError } from '../errors.js';
import type { LockCounters, LockModuleOptions, LockOptions, WaitOptions } from '../options.js';
import type { Hold, Work } from '../options.js';
import { HAND_OVER_LEASE_MS, type Acquisition, type LeasedAcquisition } from '../store.js';
import type { LockStore, StoreListener, Waiter } from '../store.js';
import { Lease } from './lease.js';
import { LocalQueues, type Grant, type Request } from './local-queues.js';
import { Scopes, type HeldLock } from './scopes.js';

const DEFAULT_WATCHDOG_MS = 30_000;
const LOG_INTERVAL_MS = 1000;

export interface LeaseRequest extends Omit<Request<Acquisition>, 'start'> {
  /** The resources by which work under this lease re-enters it. */
  resources: string[];
  start(waiter: Waiter, leaseMs: number): LeasedAcquisition;
}

/** What a scoped call needs: locks of its context to enter again, something new, or both. */
export interface Plan {
  reenter?: HeldLock[];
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
    errors: 0,
  };
  readonly scopes = new Scopes();
  readonly store: LockStore;
  private readonly queues: LocalQueues;
  private readonly leases = new Set<Lease>();
  private opened?: Promise<void>;
  private loggedAt = -Infinity;
  private closed?: LockUnavailableError;

  constructor(
    private readonly options: LockModuleOptions,
    createStore: (listener: StoreListener) => LockStore,
  ) {
    this.queues = new LocalQueues(this.counters, this.report);
    this.store = createStore({
      processId: this.queues.processId,
      onWake: (waiterId, fence) => this.queues.wake(waiterId, fence),
      onFailover: () => void this.revokeAll('Redis failed over, and may have lost it'),
      onError: this.report,
    });
  }

  open(): Promise<void> {
    return (this.opened ??= this.store.open());
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.opened ??= Promise.resolve();
    this.closed = new LockUnavailableError('the application is shutting down');
    await this.queues.cancelAll(this.closed);
    await this.revokeAll('the application shut down');
    await this.store.close();
  }

  /** Runs one step in the store that waits for nobody. */
  async runStep<T>(step: () => Promise<T>): Promise<T> {
    await this.open();
    try {
      if (!this.closed) return await step();
    } catch (cause) {
      this.counters.unavailable++;
      throw new LockUnavailableError(cause);
    }
    throw this.closed;
  }

  async acquire<A extends Acquisition>(
    request: Request<A>,
    options: WaitOptions,
  ): Promise<Grant<A>> {
    this.options.beforeAcquire?.();
    try {
      await this.open();
      if (this.closed) throw this.closed;
      const grant = await this.queues.acquire(request, options);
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
    const held = await this.enter(plan, options);
    let result: T;
    try {
      result = await this.scopes.run(held, work);
    } catch (error) {
      // Node's own functions wrap the reason of an aborted signal.
      const aborted = error instanceof Error && error.name === 'AbortError';
      throw aborted && error.cause instanceof LockLostError ? error.cause : error;
    } finally {
      await leave(held);
    }
    throwIfLost(held);
    return result;
  }

  /** Like `hold`, for work that is correct without the lock. A failure to lock is only counted. */
  async holdIfPossible<T>(
    plan: Plan,
    options: LockOptions,
    work: Work<T, Hold | undefined>,
  ): Promise<T> {
    let held: HeldLock[];
    try {
      held = await this.enter(plan, options, true);
    } catch (error) {
      if (!(error instanceof LockError) || options.signal?.aborted) throw error;
      // An outage has its own hook. An error reply, such as WRONGTYPE, has no other.
      if ((error.cause as Error | undefined)?.name === 'ReplyError') this.report(error);
      return work(undefined);
    }
    try {
      return await this.scopes.run(held, work);
    } finally {
      void leave(held);
    }
  }

  /** Takes what the plan lacks. The caller must `leave` what it gets. */
  private async enter(
    { reenter = [], take }: Plan,
    options: LockOptions,
    bestEffort = false,
  ): Promise<HeldLock[]> {
    options.signal?.throwIfAborted();
    const held = [...reenter];
    for (const { lease } of held) lease.enter();
    try {
      throwIfLost(held);
      if (take) held.push(await this.lease(take, options, bestEffort));
      throwIfLost(held);
      return held;
    } catch (error) {
      await leave(held);
      throw error;
    }
  }

  private async lease(
    take: LeaseRequest,
    options: LockOptions,
    bestEffort: boolean,
  ): Promise<HeldLock> {
    const { subject, queue, severalNames, nested } = take;
    const leaseMs =
      options.leaseMs ?? options.watchdogMs ?? this.options.watchdogMs ?? DEFAULT_WATCHDOG_MS;
    const renewed = options.leaseMs === undefined;
    const start = (waiter: Waiter): LeasedAcquisition => take.start(waiter, leaseMs);
    const request: Request<LeasedAcquisition> = { subject, queue, severalNames, nested, start };
    if (bestEffort) {
      request.isTooSlow = () => this.store.slow;
      // A pause can outlast a hand-over's short first lease, which only best-effort work can bear.
      request.acceptsHandOver =
        this.store.handsOver && !severalNames && renewed && leaseMs >= HAND_OVER_LEASE_MS;
    }
    const grant = await this.acquire(request, options);
    const lease = new Lease(grant, {
      subject,
      leaseMs,
      renewed,
      onError: this.report,
      onEnd: this.forget,
    });
    this.leases.add(lease);
    lease.enter();
    if (this.closed) void lease.revoke('the application shut down');
    return { lease, resources: new Set(take.resources) };
  }

  private revokeAll(reason: string): Promise<unknown> {
    return Promise.all([...this.leases].map((lease) => lease.revoke(reason)));
  }

  /** For a failure that no caller is told of. */
  private readonly report = (error: Error): void => {
    this.counters.errors++;
    if (this.options.onError) return this.options.onError(error);
    if (performance.now() - this.loggedAt < LOG_INTERVAL_MS) return;
    this.loggedAt = performance.now();
    new Logger('Locks').warn(`${error.message} (failure ${this.counters.errors} so far)`);
  };

  private readonly forget = (lease: Lease): void => {
    this.leases.delete(lease);
    if (lease.lost) this.counters.lost++;
  };
}

function throwIfLost(held: HeldLock[]): void {
  for (const { lease } of held) {
    const lost = lease.check();
    if (lost) throw lost;
  }
}

function leave(held: HeldLock[]): Promise<unknown> {
  return Promise.all(held.map(({ lease }) => lease.leave()));
}
