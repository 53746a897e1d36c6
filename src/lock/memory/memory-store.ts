import type { Answer, LeasedClaim, LockStore, Ticket, Wake } from '../store.js';
import { Lines } from './lines.js';

/** Nothing expires here: a holder cannot die alone, and its `Lease` releases when time is up. */
export class MemoryStore implements LockStore {
  private readonly held = new Set<string>();
  private readonly lines: Lines;
  private fence = 0;

  constructor(wake: Wake) {
    this.lines = new Lines(wake);
  }

  async open(): Promise<void> {}

  async close(): Promise<void> {}

  mutex(names: string[], ticket: Ticket): LeasedClaim {
    const { held, lines } = this;
    const attempt = (): Answer => {
      const blocked = names.filter((name) => held.has(name) || lines.mustYield(name, ticket));
      for (const name of blocked) lines.join(name, ticket);
      if (blocked.length > 0) return { granted: false };
      for (const name of names) {
        held.add(name);
        lines.leave(name, ticket);
      }
      this.fence = Math.max(this.fence + 1, Date.now() * 1000);
      return { granted: true, fence: this.fence };
    };
    return {
      attempt: () => Promise.resolve(attempt()),
      extend: () => Promise.resolve(true),
      withdraw: () => {
        for (const name of names) {
          lines.leave(name, ticket);
          if (!held.has(name)) lines.wakeFirst(name);
        }
      },
      release: () => {
        for (const name of names) {
          held.delete(name);
          lines.wakeFirst(name);
        }
        return Promise.resolve(true);
      },
    };
  }
}
