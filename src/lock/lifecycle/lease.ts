import { LockLostError } from '../errors.js';
import type { Hold } from '../options.js';
import type { LeasedClaim } from '../store.js';
import type { Grant } from './waiting-room.js';

/** The share of a lease that we rely on; the rest allows for a server clock that runs fast. */
const TRUSTED_SHARE = 0.99;
const RENEWAL_RETRY_MS = 250;

export interface Terms {
  subject: string;
  leaseMs: number;
  renewed: boolean;
  /** Called once, when the store has been told or could not be. */
  onEnd(lease: Lease): void;
}

/** A granted claim over time: renews it, notices its loss, and releases it after its last user. */
export class Lease implements Hold {
  readonly fence: number;
  lost?: LockLostError;
  readonly claim: LeasedClaim;
  /** The calls that are inside it: the one that took it, and re-entries. */
  users = 0;
  private validUntil = 0;
  private expiry?: NodeJS.Timeout;
  private renewal?: NodeJS.Timeout;
  private controller?: AbortController;
  private ended?: Promise<void>;

  constructor(
    grant: Grant<LeasedClaim>,
    private readonly terms: Terms,
  ) {
    this.claim = grant.claim;
    this.fence = grant.value;
    this.runFrom(grant.askedAt);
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

  enter(): void {
    this.users++;
  }

  /** Never rejects. It does not wait for the store once the lease is known to be lost. */
  async leave(): Promise<void> {
    if (!this.check() && --this.users === 0) await this.end();
  }

  revoke(reason: string): Promise<void> {
    if (!this.ended) this.markLost(reason);
    return this.end();
  }

  private runFrom(askedAt: number): void {
    const { leaseMs, renewed } = this.terms;
    this.validUntil = askedAt + leaseMs * TRUSTED_SHARE;
    clearTimeout(this.expiry);
    if (!renewed) return this.watchDeadline();
    this.renewal = after(askedAt + leaseMs / 3 - performance.now(), () => {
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
    const kept = await this.claim.extend().catch(() => undefined);
    if (this.ended) return;
    if (kept) return this.runFrom(askedAt);
    if (kept === false) return this.revoke('Redis no longer has it');
    // No answer is not a loss: what is left of the lease still stands.
    this.renewal = after(Math.min(RENEWAL_RETRY_MS, this.terms.leaseMs / 10), () => this.renew());
  }

  private end(): Promise<void> {
    return (this.ended ??= this.release());
  }

  private async release(): Promise<void> {
    clearTimeout(this.expiry);
    clearTimeout(this.renewal);
    // Work that ended within its lease was protected, even if the release gets no answer.
    const wasOurs = await this.claim.release().catch(() => true);
    if (!wasOurs) this.markLost('Redis no longer had it');
    this.terms.onEnd(this);
  }

  private markLost(reason: string): void {
    this.lost ??= new LockLostError(this.terms.subject, reason);
    this.controller?.abort(this.lost);
  }
}

function after(ms: number, action: () => Promise<void>): NodeJS.Timeout {
  return setTimeout(() => void action(), Math.max(Math.floor(ms), 1));
}
