import { checkInteger, checkName, checkWaitOptions } from '../checks.js';
import { LockBusyError } from '../errors.js';
import type { Lifecycle } from '../lifecycle/lifecycle.js';
import type { WaitOptions } from '../options.js';
import type { SemaphoreState } from '../store.js';

/** A shared count of permits, which starts at 0. They have no owner and no lease. */
export class Semaphore {
  private readonly state: SemaphoreState;

  constructor(
    private readonly lifecycle: Lifecycle,
    private readonly name: string,
  ) {
    checkName(name);
    this.state = lifecycle.store.semaphore(name);
  }

  /** Sets the count unless it was ever set or given to, so every replica may call it at start. */
  async trySet(permits: number): Promise<boolean> {
    checkInteger('permits', permits, 0);
    return this.lifecycle.runStep(() => this.state.trySet(permits));
  }

  /** Waits until it can take all the permits at once, and returns how many are left. */
  async take(permits = 1, options: WaitOptions = {}): Promise<number> {
    checkInteger('permits', permits, 1);
    checkWaitOptions(options);
    const { value } = await this.lifecycle.acquire(
      {
        subject: `${permits} permits of the semaphore ${JSON.stringify(this.name)}`,
        // A queue for each size, so that a large request does not hold up small ones.
        queue: `semaphore:${permits}:${this.name}`,
        start: (waiter) => this.state.take(permits, waiter),
      },
      options,
    );
    return value;
  }

  async tryTake(permits = 1): Promise<boolean> {
    try {
      await this.take(permits, { waitMs: 0 });
      return true;
    } catch (error) {
      if (error instanceof LockBusyError) return false;
      throw error;
    }
  }

  /** Adds permits, and returns how many there are before any waiter takes them. */
  async give(permits = 1): Promise<number> {
    checkInteger('permits', permits, 1);
    return this.lifecycle.runStep(() => this.state.give(permits));
  }

  available(): Promise<number> {
    return this.lifecycle.runStep(() => this.state.available());
  }

  /** Forgets the count, which never expires by itself. Waiters go on waiting. */
  delete(): Promise<void> {
    return this.lifecycle.runStep(() => this.state.delete());
  }
}
