import type { Waiter } from '../store.js';

/** One waiting call: it sleeps until it is woken, its time is up, or it is cancelled. */
export class PendingCall {
  /** Neighbours in the local queue. */
  ahead?: PendingCall;
  behind?: PendingCall;
  hasSlept = false;
  /** The fencing token of a lock that a release has handed over to this call. */
  handedFence?: number;
  cancelled?: { reason: unknown };
  readonly startedAt = performance.now();
  private woken = false;
  private resume?: () => void;

  constructor(
    readonly waiter: Waiter,
    readonly waitMs: number,
    readonly counted: boolean,
  ) {}

  get remainingMs(): number {
    return this.startedAt + this.waitMs - performance.now();
  }

  /** A wake-up that comes during an attempt is kept for the next sleep. */
  wake(): void {
    this.woken = true;
    this.resume?.();
  }

  cancel(reason: unknown): void {
    this.cancelled ??= { reason };
    this.wake();
  }

  async sleep(atMostMs = Infinity): Promise<void> {
    this.hasSlept = true;
    if (!this.woken) {
      const ms = Math.ceil(Math.min(atMostMs, this.remainingMs));
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.resume = resolve;
        if (ms !== Infinity) timer = setTimeout(resolve, Math.max(ms, 1));
      });
      clearTimeout(timer);
    }
    this.woken = false;
    if (this.cancelled) throw this.cancelled.reason;
  }
}
