import type { Ticket, Wake } from '../store.js';

/** Who waits for each key, oldest first. The twin of the Lua in `redis/line.ts`. */
export class Lines {
  private readonly lines = new Map<string, Ticket[]>();

  constructor(private readonly wake: Wake) {}

  first(key: string): Ticket | undefined {
    return this.lines.get(key)?.[0];
  }

  mustYield(key: string, ticket: Ticket): boolean {
    const first = this.first(key);
    return first !== undefined && first.since < ticket.since && !(ticket.nested && first.several);
  }

  join(key: string, ticket: Ticket): void {
    const line = this.lines.get(key) ?? [];
    if (!ticket.waits || line.includes(ticket)) return;
    line.splice(line.findLastIndex(({ since }) => since < ticket.since) + 1, 0, ticket);
    this.lines.set(key, line);
  }

  leave(key: string, ticket: Ticket): void {
    const line = this.lines.get(key);
    if (!line?.includes(ticket)) return;
    line.splice(line.indexOf(ticket), 1);
    if (line.length === 0) this.lines.delete(key);
  }

  wakeFirst(key: string): void {
    const first = this.first(key);
    if (first) this.wake(first.id);
  }

  wakeAll(key: string): void {
    for (const { id } of this.lines.get(key) ?? []) this.wake(id);
  }
}
