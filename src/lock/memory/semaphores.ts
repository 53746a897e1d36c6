import type { Acquisition, SemaphoreState, Waiter } from '../store.js';
import type { WaitQueues } from './wait-queues.js';

export class MemorySemaphores {
  private readonly permits = new Map<string, number>();

  constructor(private readonly queues: WaitQueues) {}

  named(name: string): SemaphoreState {
    return {
      trySet: async (permits) => {
        if (this.permits.has(name)) return false;
        this.give(name, permits);
        return true;
      },
      give: async (permits) => this.give(name, permits),
      available: async () => this.available(name),
      delete: async () => void this.permits.delete(name),
      take: (permits, waiter) => this.take(name, permits, waiter),
    };
  }

  private available(name: string): number {
    return this.permits.get(name) ?? 0;
  }

  private give(name: string, permits: number): number {
    this.permits.set(name, this.available(name) + permits);
    this.queues.wakeAll(name);
    return this.available(name);
  }

  private take(name: string, permits: number, waiter: Waiter): Acquisition {
    return {
      attempt: async () => {
        const left = this.available(name) - permits;
        if (left < 0) {
          this.queues.join(name, waiter);
          return { granted: false };
        }
        this.permits.set(name, left);
        this.queues.leave(name, waiter);
        return { granted: true, value: left };
      },
      cancel: () => this.queues.leave(name, waiter),
      release: async () => {
        this.give(name, permits);
        return true;
      },
    };
  }
}
