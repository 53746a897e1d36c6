import type { Ticket } from '../store.js';

/** One waiting call: it sleeps until it is woken, its time is up, or it is cancelled. */
export class Waiter {
  /** Neighbours in the process's own queue. */
  ahead?: Waiter;
  behind?: Waiter;
  hasSlept = false;
  readonly startedAt = performance.now();
  private woken = false;
  private cancelled?: { reason: unknown };
  private resume?: () => void;

  constructor(
    readonly ticket: Ticket,
    private readonly waitMs: number,
    readonly counted: boolean,
  ) {}

  get remainingMs(): number {
    return this.startedAt + this.waitMs - performance.now();
  }

  /** A wake-up that comes while the waiter is busy asking is kept for its next sleep. */
  wake(): void {
    this.woken = true;
    this.resume?.();
  }

  cancel(reason: unknown): void {
    this.cancelled ??= { reason };
    this.wake();
  }

  throwIfCancelled(): void {
    if (this.cancelled) throw this.cancelled.reason;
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
    this.throwIfCancelled();
  }
}
