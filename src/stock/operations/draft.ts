import type { Item } from '../item.js';
import type { Reservation } from '../reservation.js';
import { allowanceKey, type Offer } from '../sales/sale.js';
import type { Movement, SaleChange } from '../store/ledger.js';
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
  sale?: SaleChange;
}

export interface Move {
  change: Change;
  cause: Cause;
}

/** All that decides a batch's operations. */
export interface DraftRows {
  items: Map<string, Item>;
  /** By SKU, for the SKUs that the batch may sell. */
  offers: Map<string, Offer[]>;
  /** The units that its buyers hold or have bought in a sale, by {@link allowanceKey}. */
  customerUnits: Map<string, number>;
  receipts: Map<string, Receipt>;
  reservations: Map<number, Reservation>;
}

/**
 * A batch's working copy of the rows that it has locked. Operations are decided against it one
 * after another, each seeing those before, and all changes are then written in a few statements.
 */
export class Draft {
  readonly changedReservations = new Set<Reservation>();
  readonly newReceipts: Receipt[] = [];
  readonly newReservations = new Map<Receipt, Omit<Reservation, 'id'>>();
  readonly moves: Move[] = [];

  constructor(
    readonly now: number,
    readonly rows: DraftRows,
  ) {}

  /** The only way in which quantities change, so the ledger cannot miss one. */
  move(change: Change, cause: Cause): void {
    const { item, onHandDelta, reservedDelta, sale } = change;
    if (onHandDelta === 0 && reservedDelta === 0 && !sale) return;
    item.onHand += onHandDelta;
    item.reserved += reservedDelta;
    if (sale) this.addToSale(item.sku, sale);
    this.moves.push({ change, cause });
  }

  offer(sku: string, saleId: number): Offer | undefined {
    return this.rows.offers.get(sku)?.find((offer) => offer.saleId === saleId);
  }

  addReceipt(receipt: Receipt): void {
    this.rows.receipts.set(receipt.key, receipt);
    this.newReceipts.push(receipt);
  }

  addReservation(receipt: Receipt, reservation: Omit<Reservation, 'id'>): void {
    this.newReservations.set(receipt, reservation);
  }

  updateReservation(reservation: Reservation, changes: Partial<Reservation>): void {
    this.changedReservations.add(Object.assign(reservation, changes));
  }

  /** For the operations that follow. The store adds the moves to the totals, read or not. */
  private addToSale(sku: string, { id, customer, heldDelta, soldDelta }: SaleChange): void {
    const offer = this.offer(sku, id);
    if (offer) {
      offer.held += heldDelta;
      offer.sold += soldDelta;
    }
    if (customer === null) return;
    const { customerUnits } = this.rows;
    const key = allowanceKey(id, sku, customer);
    customerUnits.set(key, (customerUnits.get(key) ?? 0) + heldDelta + soldDelta);
  }
}
