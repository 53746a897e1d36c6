import type { Item } from '../item.js';
import { sellable } from '../locations/allocator.js';

export interface SaleItem {
  sku: string;
  /** A decimal, as orders are answered with it. */
  price: string;
  currency: string;
  /** The most units that may be held or sold at this price. */
  quota: number | null;
  /** The same for one customer. */
  perCustomer: number | null;
}

/** A sale runs from `startsAt` until just before `endsAt`, in epoch milliseconds of the database. */
export interface SaleTerms {
  name: string;
  startsAt: number;
  endsAt: number;
  exclusive: boolean;
  items: SaleItem[];
}

export interface Sale extends SaleTerms {
  id: number;
}

/** One SKU in one sale, as an order sees it. It changes only under that SKU's row lock. */
export interface Offer extends Omit<SaleItem, 'currency'> {
  saleId: number;
  startsAt: number;
  endsAt: number;
  exclusive: boolean;
  /** The database's time when the offer was read, and where that is in the window. */
  readAt: number;
  phase: 'coming' | 'running' | 'ended';
  /** Units in held reservations, and units that are sold and not cancelled. */
  held: number;
  sold: number;
}

/** What is left of the quota, or null if there is none. */
export function remainingOf({ quota, held, sold }: Offer): number | null {
  return quota === null ? null : Math.max(0, quota - held - sold);
}

/** How many units the quota and the stock together still allow. */
export function unitsOnOffer(offer: Offer, item: Item | undefined): number {
  return !item || item.retired ? 0 : Math.min(remainingOf(offer) ?? Infinity, sellable(item));
}

export function isSoldOut(offer: Offer, item: Item | undefined): boolean {
  return unitsOnOffer(offer, item) < 1;
}

/** While a SKU has such an offer, it sells through no other way than one of them. */
export function isExclusiveNow({ exclusive, phase }: Offer): boolean {
  return exclusive && phase !== 'ended';
}

/** How many units of a SKU its offers let anyone buy now, whatever its stock. */
export function unitsAllowed(offers: Offer[]): number {
  if (!offers.some(isExclusiveNow)) return Infinity;
  const running = offers.find(({ exclusive, phase }) => exclusive && phase === 'running');
  return running ? (remainingOf(running) ?? Infinity) : 0;
}

/** Neither a SKU nor a customer can hold NUL. */
export function allowanceKey(saleId: number, sku: string, customer: string): string {
  return `${saleId}\0${sku}\0${customer}`;
}
