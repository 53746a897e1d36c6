import type { Answer, LeasedClaim, Ticket } from '../store.js';
import type { Lines } from './lines.js';

export class MemoryMutexes {
  private readonly held = new Set<string>();

  constructor(
    private readonly lines: Lines,
    private readonly nextFence: () => number,
  ) {}

  claim(names: string[], ticket: Ticket): LeasedClaim {
    return {
      attempt: async () => this.attempt(names, ticket),
      extend: async () => true,
      withdraw: () => {
        for (const name of names) {
          this.lines.leave(name, ticket);
          if (!this.held.has(name)) this.lines.wakeFirst(name);
        }
      },
      release: async () => {
        for (const name of names) {
          this.held.delete(name);
          this.lines.wakeFirst(name);
        }
        return true;
      },
    };
  }

  private attempt(names: string[], ticket: Ticket): Answer {
    const { held, lines } = this;
    const blocked = names.filter((name) => held.has(name) || lines.mustYield(name, ticket));
    for (const name of blocked) lines.join(name, ticket);
    if (blocked.length > 0) return { granted: false };
    for (const name of names) {
      held.add(name);
      lines.leave(name, ticket);
    }
    return { granted: true, value: this.nextFence() };
  }
}
