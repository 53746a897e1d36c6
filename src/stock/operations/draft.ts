import type { Item } from '../item.js';
import type { Reservation } from '../reservation.js';
import type { Movement } from '../store/ledger.js';
import type { Receipt } from '../store/receipts.js';

/** What a movement is put down to. A new operation gets its `id` when the draft is committed. */
export interface Cause {
  operation: { id: number };
  type: Movement['type'];
  reference: string | null;
  reason: string | null;
  actor: string | null;
}

export interface Change {
  item: Item;
  onHandDelta: number;
  reservedDelta: number;
}

/**
 * A batch's working copy of the rows that it has locked. Operations are decided against it one
 * after another, each seeing those before, and all changes are then written in a few statements.
 */
export class Draft {
  readonly changedItems = new Set<Item>();
  readonly changedReservations = new Set<Reservation>();
  readonly newReceipts: Receipt[] = [];
  readonly newReservations = new Map<Receipt, Omit<Reservation, 'id'>>();
  readonly moves: { change: Change; cause: Cause }[] = [];

  constructor(
    readonly now: number,
    readonly items: Map<string, Item>,
    readonly receipts: Map<string, Receipt>,
    readonly reservations: Map<number, Reservation>,
  ) {}

  /** The only way in which quantities change, so the ledger cannot miss one. */
  move(change: Change, cause: Cause): void {
    const { item, onHandDelta, reservedDelta } = change;
    if (onHandDelta === 0 && reservedDelta === 0) return;
    item.onHand += onHandDelta;
    item.reserved += reservedDelta;
    this.changedItems.add(item);
    this.moves.push({ change, cause });
  }

  addReceipt(receipt: Receipt): void {
    this.receipts.set(receipt.key, receipt);
    this.newReceipts.push(receipt);
  }

  addReservation(receipt: Receipt, reservation: Omit<Reservation, 'id'>): void {
    this.newReservations.set(receipt, reservation);
  }

  updateReservation(reservation: Reservation, changes: Partial<Reservation>): void {
    this.changedReservations.add(Object.assign(reservation, changes));
  }
}
