import type { Acquisition, LatchState, Waiter } from '../store.js';
import type { WaitQueues } from './wait-queues.js';

export class MemoryLatches {
  private readonly closed = new Map<string, { count: number; round: string }>();

  constructor(private readonly queues: WaitQueues) {}

  named(name: string): LatchState {
    return {
      trySet: async (count, round) => {
        if (this.closed.has(name)) return false;
        this.closed.set(name, { count, round });
        return true;
      },
      countDown: async () => {
        const latch = this.closed.get(name);
        if (latch && --latch.count > 0) return latch.count;
        this.open(name);
        return 0;
      },
      read: async () => this.closed.get(name),
      delete: async () => this.open(name),
      wait: (round, waiter) => this.wait(name, round, waiter),
    };
  }

  private open(name: string): void {
    this.closed.delete(name);
    this.queues.wakeAll(name);
  }

  private wait(name: string, round: string, waiter: Waiter): Acquisition {
    return {
      attempt: async () => {
        if (this.closed.get(name)?.round === round) {
          this.queues.join(name, waiter);
          return { granted: false };
        }
        this.queues.leave(name, waiter);
        return { granted: true, value: 0 };
      },
      cancel: () => this.queues.leave(name, waiter),
      release: async () => true,
    };
  }
}
