import { Problem } from '../../platform/problem.js';
import { addToLevel, totalOf, type Quantities, type StockedItem } from '../locations/levels.js';
import type { Order } from '../orders/order.js';
import type { Part } from '../part.js';
import type { Reservation } from '../reservation.js';
import { allowanceKey, type Offer } from '../sales/sale.js';
import type { Movement, SaleChange } from '../store/ledger.js';
import type { Receipt } from '../store/receipts.js';

/** What a movement is put down to. A new operation gets its `id` when the draft is committed. */
export interface Cause {
  operation: { id: number } | null;
  type: Movement['type'];
  reference: string | null;
  reason: string | null;
  actor: string | null;
}

export interface Change {
  item: StockedItem;
  location: string;
  delta: Quantities;
  sale?: SaleChange;
}

export interface Move {
  change: Change;
  cause: Cause;
}

/** All that decides a batch's operations. */
export interface DraftRows {
  items: Map<string, StockedItem>;
  /** The codes of all locations, in the order in which they are used. */
  locations: string[];
  /** By SKU, for the SKUs that the batch may sell, count or adjust. */
  offers: Map<string, Offer[]>;
  /** The units that its buyers hold or have bought in a sale, by {@link allowanceKey}. */
  customerUnits: Map<string, number>;
  receipts: Map<string, Receipt>;
  reservations: Map<number, Reservation>;
  /** Those that have a row. */
  orders: Map<number, Order>;
}

/**
 * A batch's working copy of the rows that it has locked. Operations are decided against it one
 * after another, each seeing those before, and all changes are then written in a few statements.
 */
export class Draft {
  readonly changedReservations = new Set<Reservation>();
  /** Those of them whose parts have changed. */
  readonly editedReservations = new Set<Reservation>();
  readonly changedOrders = new Map<number, Order>();
  readonly newReceipts: Receipt[] = [];
  readonly newReservations = new Map<Receipt, Omit<Reservation, 'id'>>();
  readonly newOrders = new Map<Receipt, Order>();
  readonly moves: Move[] = [];

  constructor(
    readonly now: number,
    readonly rows: DraftRows,
  ) {}

  /** The only way in which quantities change, so the ledger cannot miss one. */
  move(change: Change, cause: Cause): void {
    if (!movesStock(change) && !change.sale) return;
    this.add(change);
    this.moves.push({ change, cause });
  }

  /** Takes back all moves but the first `count`, for an operation that turns out to be refused. */
  undoSince(count: number): void {
    for (const { change } of this.moves.splice(count)) this.add(reverseOf(change));
  }

  itemOnSale(sku: string): StockedItem | undefined {
    const item = this.rows.items.get(sku);
    return item?.retired ? undefined : item;
  }

  /** Only a row deleted by hand is missing, and that must not fail the whole batch. */
  lostSku(parts: Part[]): Problem | undefined {
    const lost = parts.find(({ sku }) => !this.rows.items.has(sku));
    return lost && Problem.notFound('sku', lost.sku);
  }

  offer(sku: string, saleId: number): Offer | undefined {
    return this.rows.offers.get(sku)?.find((offer) => offer.saleId === saleId);
  }

  /** Lines as they are answered: each with its SKU's totals as they are now. */
  withLevels(lines: { sku: string }[]): object[] {
    return lines.map((line) => Object.assign({}, line, totalOf(this.rows.items.get(line.sku)!)));
  }

  addReceipt(receipt: Receipt): void {
    this.rows.receipts.set(receipt.key, receipt);
    this.newReceipts.push(receipt);
  }

  updateReservation(reservation: Reservation, changes: Partial<Reservation>): void {
    this.changedReservations.add(Object.assign(reservation, changes));
    if (changes.parts) this.editedReservations.add(reservation);
  }

  updateOrder(order: Order): void {
    this.rows.orders.set(order.id, order);
    this.changedOrders.set(order.id, order);
  }

  private add({ item, location, delta, sale }: Change): void {
    addToLevel(item, location, delta);
    if (sale) this.addToSale(item.sku, sale);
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

/** A change of an untracked SKU can count in a sale, and move no stock. */
export function movesStock({ delta }: Change): boolean {
  return delta.onHand !== 0 || delta.reserved !== 0 || delta.unshipped !== 0;
}

function reverseOf({ item, location, delta, sale }: Change): Change {
  return {
    item,
    location,
    delta: { onHand: -delta.onHand, reserved: -delta.reserved, unshipped: -delta.unshipped },
    sale: sale && { ...sale, heldDelta: -sale.heldDelta, soldDelta: -sale.soldDelta },
  };
}
