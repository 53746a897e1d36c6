import type { Claim, LatchState, Ticket } from '../store.js';
import type { Lines } from './lines.js';

export class MemoryLatches {
  private readonly closed = new Map<string, { count: number; round: string }>();

  constructor(private readonly lines: Lines) {}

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
      pass: (round, ticket) => this.pass(name, round, ticket),
    };
  }

  private open(name: string): void {
    this.closed.delete(name);
    this.lines.wakeAll(name);
  }

  private pass(name: string, round: string, ticket: Ticket): Claim {
    return {
      attempt: async () => {
        if (this.closed.get(name)?.round === round) {
          this.lines.join(name, ticket);
          return { granted: false };
        }
        this.lines.leave(name, ticket);
        return { granted: true, value: 0 };
      },
      withdraw: () => this.lines.leave(name, ticket),
      release: async () => true,
    };
  }
}
