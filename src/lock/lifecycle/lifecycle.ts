import { Logger } from '@nestjs/common';
import { LockError, LockLostError, LockUnavailableError } from '../errors.js';
import type { LockCounters, LockModuleOptions, LockOptions, WaitOptions } from '../options.js';
import type { Hold, Work } from '../options.js';
import { HAND_OVER_LEASE_MS, type Acquisition, type LeasedAcquisition } from '../store.js';
import type { LockStore, StoreListener, Waiter } from '../store.js';
import { Lease } from './lease.js';
import { LocalQueues, type Grant, type Request } from './local-queues.js';
import { CriticalSection, Sections, type HeldLock } from './sections.js';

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
  readonly sections = new Sections();
  readonly store: LockStore;
  private readonly queues: LocalQueues;
  private readonly leases = new Set<Lease>();
  private opened?: Promise<void>;
  private isOpen = false;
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
    this.opened ??= this.store.open().then(() => {
      this.isOpen = true;
    });
    return this.opened;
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

  acquire<A extends Acquisition>(request: Request<A>, options: WaitOptions): Promise<Grant<A>> {
    this.options.beforeAcquire?.();
    if (this.isOpen && !this.closed) return this.queues.acquire(request, options);
    return this.open().then(() => {
      if (!this.closed) return this.queues.acquire(request, options);
      this.counters.unavailable++;
      throw this.closed;
    });
  }

  /** Runs the work under the plan. Its own error comes first; then a loss; then its result. */
  async hold<T>({ reenter, take }: Plan, options: LockOptions, work: Work<T>): Promise<T> {
    options.signal?.throwIfAborted();
    const section = new CriticalSection(reenter);
    let result: T;
    try {
      section.throwIfLost();
      const grant = await (take && this.acquire(this.request(take, options), options));
      if (grant) section.add(this.lease(grant, take!, options));
      result = await this.sections.run(section, work);
    } catch (error) {
      // Node's own functions wrap the reason of an aborted signal.
      const aborted = error instanceof Error && error.name === 'AbortError';
      throw aborted && error.cause instanceof LockLostError ? error.cause : error;
    } finally {
      await section.close();
    }
    section.throwIfLost();
    return result;
  }

  /** Like `hold`, for work that is correct without the lock. It does not wait for the release. */
  async holdIfPossible<T>(
    { reenter, take }: Plan,
    options: LockOptions,
    work: Work<T, Hold | undefined>,
  ): Promise<T> {
    options.signal?.throwIfAborted();
    const section = new CriticalSection(reenter);
    try {
      section.throwIfLost();
      const grant = await (take && this.acquire(this.request(take, options, true), options));
      if (grant) section.add(this.lease(grant, take!, options));
    } catch (error) {
      void section.close();
      if (!(error instanceof LockError) || options.signal?.aborted) throw error;
      // An outage has its own hook. An error reply, such as WRONGTYPE, has no other.
      if ((error.cause as Error | undefined)?.name === 'ReplyError') this.report(error);
      return work(undefined);
    }
    try {
      return await this.sections.run(section, work);
    } finally {
      void section.close();
    }
  }

  private leaseMs(options: LockOptions): number {
    return options.leaseMs ?? options.watchdogMs ?? this.options.watchdogMs ?? DEFAULT_WATCHDOG_MS;
  }

  private request(
    take: LeaseRequest,
    options: LockOptions,
    bestEffort = false,
  ): Request<LeasedAcquisition> {
    const { subject, queue, severalNames, nested } = take;
    const leaseMs = this.leaseMs(options);
    const start = (waiter: Waiter): LeasedAcquisition => take.start(waiter, leaseMs);
    if (!bestEffort) return { subject, queue, severalNames, nested, start };
    // A pause can outlast a hand-over's short first lease. Only best-effort work can risk that.
    const acceptsHandOver =
      this.store.handsOver && !severalNames && !options.leaseMs && leaseMs >= HAND_OVER_LEASE_MS;
    const isTooSlow = (): boolean => this.store.slow;
    return { subject, queue, severalNames, nested, start, acceptsHandOver, isTooSlow };
  }

  private lease(
    grant: Grant<LeasedAcquisition>,
    take: LeaseRequest,
    options: LockOptions,
  ): HeldLock {
    const lease = new Lease(grant, {
      subject: take.subject,
      leaseMs: this.leaseMs(options),
      renewed: options.leaseMs === undefined,
      onError: this.report,
      onEnd: this.forget,
    });
    this.leases.add(lease);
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
