import type { Claim, SemaphoreState, Ticket } from '../store.js';
import type { Lines } from './lines.js';

export class MemorySemaphores {
  private readonly permits = new Map<string, number>();

  constructor(private readonly lines: Lines) {}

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
      take: (permits, ticket) => this.take(name, permits, ticket),
    };
  }

  private available(name: string): number {
    return this.permits.get(name) ?? 0;
  }

  private give(name: string, permits: number): number {
    this.permits.set(name, this.available(name) + permits);
    this.lines.wakeAll(name);
    return this.available(name);
  }

  private take(name: string, permits: number, ticket: Ticket): Claim {
    return {
      attempt: async () => {
        const left = this.available(name) - permits;
        if (left < 0) {
          this.lines.join(name, ticket);
          return { granted: false };
        }
        this.permits.set(name, left);
        this.lines.leave(name, ticket);
        return { granted: true, value: left };
      },
      withdraw: () => this.lines.leave(name, ticket),
      release: async () => {
        this.give(name, permits);
        return true;
      },
    };
  }
}
