import type { Answer, Share, ShareClaim, Ticket } from '../store.js';
import type { Lines } from './lines.js';

export class MemoryPools {
  private readonly used = new Map<string, number>();
  /** When a writer last let go while others waited. Readers from before then skip the line. */
  private readonly reopenedAt = new Map<string, number>();

  constructor(
    private readonly lines: Lines,
    private readonly nextFence: () => number,
  ) {}

  claim(share: Share, ticket: Ticket): ShareClaim {
    let held = share.units;
    const keep = async (units: number): Promise<boolean> => {
      this.add(share.pool, units - held);
      if (share.readersTogether && held === share.limit) this.reopen(share.pool);
      else this.lines.wakeFirst(share.pool);
      held = units;
      return true;
    };
    return {
      attempt: async () => this.attempt(share, ticket),
      extend: async () => true,
      withdraw: () => this.leaveLine(share.pool, ticket),
      downgrade: () => keep(1),
      release: () => keep(0),
    };
  }

  private attempt({ pool, units, limit }: Share, ticket: Ticket): Answer {
    const fits = (this.used.get(pool) ?? 0) + units <= limit;
    const skipsLine = units < limit && ticket.since <= (this.reopenedAt.get(pool) ?? 0);
    if (!fits || (!skipsLine && this.lines.mustYield(pool, ticket))) {
      this.lines.join(pool, ticket);
      return { granted: false };
    }
    this.add(pool, units);
    this.leaveLine(pool, ticket);
    return { granted: true, value: this.nextFence() };
  }

  private add(pool: string, units: number): void {
    const used = (this.used.get(pool) ?? 0) + units;
    if (used > 0) this.used.set(pool, used);
    else this.used.delete(pool);
  }

  private reopen(pool: string): void {
    if (this.lines.first(pool)) this.reopenedAt.set(pool, (Date.now() + 1) * 1000);
    this.lines.wakeAll(pool);
  }

  private leaveLine(pool: string, ticket: Ticket): void {
    this.lines.leave(pool, ticket);
    if (this.lines.first(pool)) this.lines.wakeFirst(pool);
    else this.reopenedAt.delete(pool);
  }
}
