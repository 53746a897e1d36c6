import type { Attempt, LeasedAcquisition, Waiter } from '../store.js';
import type { WaitQueues } from './wait-queues.js';

export class MemoryMutexes {
  private readonly held = new Set<string>();

  constructor(
    private readonly queues: WaitQueues,
    private readonly nextFence: () => number,
  ) {}

  acquisition(names: string[], waiter: Waiter): LeasedAcquisition {
    return {
      attempt: async () => this.attempt(names, waiter),
      renew: async () => true,
      cancel: () => {
        for (const name of names) {
          this.queues.leave(name, waiter);
          if (!this.held.has(name)) this.queues.wakeFirst(name);
        }
      },
      release: async () => {
        for (const name of names) {
          this.held.delete(name);
          this.queues.wakeFirst(name);
        }
        return true;
      },
    };
  }

  private attempt(names: string[], waiter: Waiter): Attempt {
    const { held, queues } = this;
    const blocked = names.filter((name) => held.has(name) || queues.mustYield(name, waiter));
    for (const name of blocked) queues.join(name, waiter);
    if (blocked.length > 0) return { granted: false };
    for (const name of names) {
      held.add(name);
      queues.leave(name, waiter);
    }
    return { granted: true, value: this.nextFence() };
  }
}
