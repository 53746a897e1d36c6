import { LockLostError } from '../errors.js';
import type { Hold } from '../options.js';
import { HAND_OVER_LEASE_MS, type LeasedAcquisition } from '../store.js';
import type { Grant } from './local-queues.js';

/** The part of a lease that we rely on; the rest allows for a server clock that runs fast. */
const TRUSTED_PART = 0.99;
const RENEWAL_RETRY_MS = 250;

interface LeaseOptions {
  subject: string;
  leaseMs: number;
  /** Whether the watchdog renews it. */
  renewed: boolean;
  onError: (error: Error) => void;
  /** Called once, when the store has been told or could not be. */
  onEnd(lease: Lease): void;
}

/** A lock while it is held: renews it, notices its loss, and releases it after its last user. */
export class Lease implements Hold {
  readonly fence: number;
  lost?: LockLostError;
  readonly acquisition: LeasedAcquisition;
  /** The calls that are inside it: the one that took it, and re-entries. */
  users = 0;
  private validUntil = 0;
  private expiry?: NodeJS.Timeout;
  private watchdog?: NodeJS.Timeout;
  private controller?: AbortController;
  private ended?: Promise<void>;

  constructor(
    grant: Grant<LeasedAcquisition>,
    private readonly options: LeaseOptions,
  ) {
    this.acquisition = grant.acquisition;
    this.fence = grant.value;
    this.start(grant.askedAt, grant.handedOver ? HAND_OVER_LEASE_MS : options.leaseMs);
  }

  /** Made on demand: most work never looks, and a signal costs more than the rest of a lease. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.lost) this.controller.abort(this.lost);
    return this.controller.signal;
  }

  /** Reads the clock, since after a pause of the process the timer may not have fired yet. */
  check(): LockLostError | undefined {
    if (!this.ended && performance.now() >= this.validUntil) void this.revoke('its lease ran out');
    return this.lost;
  }

  /** Never rejects. It does not wait for the store once the lease is known to be lost. */
  leave(): Promise<void> | undefined {
    return !this.check() && --this.users === 0 ? this.end() : undefined;
  }

  revoke(reason: string): Promise<void> {
    if (!this.ended) this.markLost(reason);
    return this.end();
  }

  private start(askedAt: number, leaseMs: number): void {
    this.validUntil = askedAt + leaseMs * TRUSTED_PART;
    clearTimeout(this.expiry);
    if (!this.options.renewed) return this.watchDeadline();
    this.watchdog = after(askedAt + leaseMs / 3 - performance.now(), () => {
      this.watchDeadline();
      return this.renew();
    });
  }

  private watchDeadline(): void {
    const remainingMs = this.validUntil - performance.now();
    this.expiry = after(remainingMs, () => this.revoke('its lease ran out'));
  }

  private async renew(): Promise<void> {
    if (this.check()) return;
    const askedAt = performance.now();
    const kept = await this.acquisition.renew().catch(this.options.onError);
    if (this.ended) return;
    if (kept) return this.start(askedAt, this.options.leaseMs);
    if (kept === false) return this.revoke('Redis no longer has it');
    // Without an answer, the rest of the lease is still valid.
    this.watchdog = after(Math.min(RENEWAL_RETRY_MS, this.options.leaseMs / 10), () =>
      this.renew(),
    );
  }

  private end(): Promise<void> {
    return (this.ended ??= this.release());
  }

  private async release(): Promise<void> {
    const wasOurs = this.acquisition.release();
    clearTimeout(this.expiry);
    clearTimeout(this.watchdog);
    try {
      if (!(await wasOurs)) this.markLost('Redis no longer had it');
    } catch (error) {
      // Work that ended within its lease was protected, even if the release gets no answer.
      this.options.onError(error as Error);
    }
    this.options.onEnd(this);
  }

  private markLost(reason: string): void {
    this.lost ??= new LockLostError(this.options.subject, reason);
    this.controller?.abort(this.lost);
  }
}

function after(ms: number, action: () => Promise<void>): NodeJS.Timeout {
  return setTimeout(() => void action(), Math.max(Math.floor(ms), 1));
}
