import { randomUUID } from 'node:crypto';
import { checkInteger, checkName, checkWaitOptions } from '../checks.js';
import type { Lifecycle } from '../lifecycle/lifecycle.js';
import type { WaitOptions } from '../options.js';
import type { LatchState } from '../store.js';

/** A count-down latch: closed from when it is set until its count reaches 0. */
export class Latch {
  private readonly state: LatchState;

  constructor(
    private readonly lifecycle: Lifecycle,
    private readonly name: string,
  ) {
    checkName(name);
    this.state = lifecycle.store.latch(name);
  }

  /** Closes the latch with this count. False, and no change, if it is closed already. */
  async trySet(count: number): Promise<boolean> {
    checkInteger('count', count, 1);
    return this.lifecycle.runStep(() => this.state.trySet(count, randomUUID()));
  }

  /** Returns the count that is left, which is never below 0. */
  countDown(): Promise<number> {
    return this.lifecycle.runStep(() => this.state.countDown());
  }

  count(): Promise<number> {
    return this.lifecycle.runStep(async () => (await this.state.read())?.count ?? 0);
  }

  /** Resolves once the latch has opened, even if it was set again at once. */
  async wait(options: WaitOptions = {}): Promise<void> {
    checkWaitOptions(options);
    options.signal?.throwIfAborted();
    const round = (await this.lifecycle.runStep(() => this.state.read()))?.round;
    if (round === undefined) return;
    await this.lifecycle.acquire(
      {
        subject: `the latch ${JSON.stringify(this.name)}`,
        queue: `latch:${round}`,
        start: (waiter) => this.state.wait(round, waiter),
      },
      options,
    );
  }

  /** Opens the latch whatever its count, which never expires by itself. */
  delete(): Promise<void> {
    return this.lifecycle.runStep(() => this.state.delete());
  }
}
