import { canSell, type Item } from '../item.js';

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
  /** By the database's clock, when the offer was read. */
  phase: 'coming' | 'running' | 'ended';
  held: number;
  sold: number;
}

/** What is left of the quota, or null if there is none. */
export function remainingOf({ quota, held, sold }: Offer): number | null {
  return quota === null ? null : Math.max(0, quota - held - sold);
}

export function isSoldOut(offer: Offer, item: Item | undefined): boolean {
  return remainingOf(offer) === 0 || !item || item.retired || !canSell(item, 1);
}

/** While a SKU has such an offer, it sells through no other way than one of them. */
export function isExclusiveNow({ exclusive, phase }: Offer): boolean {
  return exclusive && phase !== 'ended';
}
