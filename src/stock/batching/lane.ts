import type { Operation, Success } from '../operations/operation.js';

/** An operation on its way through the queue. */
export interface Ticket {
  readonly operation: Operation;
  /** Its share of a batch and of the queue: one for every ten lines. */
  readonly weight: number;
  /** Only the first call counts. */
  readonly answer: (result: Success | Error) => void;
  /** Where it was queued last. Unset once it has been answered. */
  lane?: Lane;
  /** How often a batch has put it off, and for which SKUs. */
  misses: number;
  busySkus: string[];
}

/** Bounds the time for which a batch keeps its rows: 500 orders, or one count of 5,000 lines. */
const MAX_BATCH_WEIGHT = 500;

/** Operations that wait for the same SKUs. A lane runs one batch at a time. */
export class Lane {
  /** Of the tickets that no batch has taken yet. */
  weight = 0;
  private readonly waiting = new Set<Ticket>();

  /** The lane with no SKUs is the open one: it takes any operation, and waits for nothing. */
  constructor(readonly skus: string[]) {}

  /** No SKU holds a NUL, so a lane for one SKU has that SKU as its name. */
  static nameOf(skus: string[]): string {
    return skus.join('\0');
  }

  add(ticket: Ticket): void {
    ticket.lane = this;
    this.waiting.add(ticket);
    this.weight += ticket.weight;
  }

  remove(ticket: Ticket): void {
    if (this.waiting.delete(ticket)) this.weight -= ticket.weight;
  }

  /** The next batch, oldest first. */
  take(): Ticket[] {
    const batch: Ticket[] = [];
    let weight = 0;
    for (const ticket of this.waiting) {
      if (weight >= MAX_BATCH_WEIGHT) break;
      weight += ticket.weight;
      batch.push(ticket);
      this.remove(ticket);
    }
    return batch;
  }
}
