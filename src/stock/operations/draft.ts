import type { EntityManager } from 'typeorm';
import type { Item } from '../item.js';
import type { Reservation } from '../reservation.js';
import { saveItems } from '../store/items.js';
import { appendMovements, type Movement } from '../store/ledger.js';
import { findReceipts, insertReceipts, type Receipt } from '../store/receipts.js';
import { findReservations, insertReservations, saveReservations } from '../store/reservations.js';
import type { Operation } from './operation.js';

/** What a movement is put down to. A new operation gets its `id` when the draft is saved. */
export interface Cause {
  operation: { id: number };
  type: Movement['type'];
  reference: string | null;
  reason: string | null;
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
  private readonly changedItems = new Set<Item>();
  private readonly changedReservations = new Set<Reservation>();
  private readonly newReceipts: Receipt[] = [];
  private readonly newReservations = new Map<Receipt, Omit<Reservation, 'id'>>();
  private readonly changes: { change: Change; cause: Cause }[] = [];

  private constructor(
    readonly now: number,
    readonly items: Map<string, Item>,
    readonly receipts: Map<string, Receipt>,
    readonly reservations: Map<number, Reservation>,
  ) {}

  /**
   * The items must be locked already. If keys were read first, the repeat of an order that took
   * the last unit could miss its receipt, then see no stock, and be refused.
   */
  static async open(
    tx: EntityManager,
    items: Map<string, Item>,
    operations: Operation[],
    now: number,
  ): Promise<Draft> {
    const keys = operations.filter((each) => 'key' in each).map((each) => each.key);
    const ids = operations.filter((each) => 'reservationId' in each).map((s) => s.reservationId);
    return new Draft(now, items, await findReceipts(tx, keys), await findReservations(tx, ids));
  }

  /** The only way in which quantities change, so the ledger cannot miss one. */
  move(change: Change, cause: Cause): void {
    const { item, onHandDelta, reservedDelta } = change;
    if (onHandDelta === 0 && reservedDelta === 0) return;
    item.onHand += onHandDelta;
    item.reserved += reservedDelta;
    this.changedItems.add(item);
    this.changes.push({ change, cause });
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

  async save(tx: EntityManager): Promise<void> {
    await insertReceipts(tx, this.newReceipts, this.now);
    await insertReservations(
      tx,
      Array.from(this.newReservations, ([{ id }, reservation]) => ({ id, ...reservation })),
    );
    await saveReservations(tx, [...this.changedReservations]);
    await saveItems(tx, [...this.changedItems]);
    await appendMovements(
      tx,
      this.changes.map(({ change, cause }) => ({
        sku: change.item.sku,
        type: cause.type,
        onHandDelta: change.onHandDelta,
        reservedDelta: change.reservedDelta,
        reason: cause.reason,
        reference: cause.reference,
        operationId: cause.operation.id,
        createdAt: this.now,
      })),
    );
  }
}
