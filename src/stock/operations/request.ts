import type { MalformedLine, OnError } from '../../platform/http/lines.js';
import { DEFAULT_LOCATION } from '../locations/location.js';
import type { FollowUpKind } from '../orders/order.js';
import type { OrderLine, PickingLine } from '../part.js';
import type { OrderOptions } from '../reservation.js';

export interface AdjustmentLine {
  sku: string;
  location?: string;
  delta: number;
}

/** It has either `onHand` or `onShelf`, which includes the unshipped units. */
export interface CountLine {
  sku: string;
  location?: string;
  onHand?: number;
  onShelf?: number;
  expectedOnHand?: number;
}

/** What the ledger rows of a request say. */
interface Noted {
  reference?: string | null;
  reason?: string;
}

export type CorrectionRequest = Noted &
  (
    | { kind: 'count'; items: CountLine[]; onError?: OnError; malformed?: MalformedLine[] }
    | { kind: 'adjustment'; items: AdjustmentLine[] }
  );

export interface TransferRequest extends Noted {
  kind: 'transfer';
  items: OrderLine[];
  from: string;
  to: string;
}

/** A request that sells or holds units. */
export type OrderRequest = Noted & { items: OrderLine[]; options?: OrderOptions } & (
    { kind: 'deduction' } | { kind: 'reservation'; ttlSeconds: number }
  );

export interface EditRequest extends Noted {
  kind: 'edit';
  items: OrderLine[];
  reservationId: number;
  customer?: string;
}

export interface FollowUpRequest extends Noted {
  kind: FollowUpKind;
  items: PickingLine[];
  orderId: number;
  restock?: boolean;
}

/** What a caller asks for under an idempotency key. No two lines have the same `lineKey`. */
export type KeyedRequest =
  CorrectionRequest | TransferRequest | OrderRequest | EditRequest | FollowUpRequest;

/** What can happen to a held reservation. Its status makes a repeat harmless, so it needs no key. */
export type Step =
  | { kind: 'release' | 'expire' }
  | { kind: 'confirm'; items?: OrderLine[] }
  | { kind: 'extend'; ttlSeconds: number };

type StockRequest = KeyedRequest | Step;

/** The lines that may take units on a sale's terms. */
export function linesToSell(request: StockRequest): OrderLine[] {
  const { kind } = request;
  return kind === 'deduction' || kind === 'reservation' || kind === 'edit' ? request.items : [];
}

export function isSaleOrder(request: StockRequest): request is OrderRequest {
  return (request.kind === 'deduction' || request.kind === 'reservation') && namesSale(request);
}

/** The lines that a sale can refuse, or that can leave one sold out. */
export function linesThatTake(request: KeyedRequest): { sku: string }[] {
  const isCorrection = request.kind === 'count' || request.kind === 'adjustment';
  return isCorrection ? request.items : linesToSell(request);
}

export function namesSale(request: StockRequest): boolean {
  return linesToSell(request).some((line) => line.flashSaleId !== undefined);
}

/** The location of a count whose lines all name the same one, unless that is `default`. */
export function countedLocation(request: StockRequest): string | undefined {
  if (request.kind !== 'count') return undefined;
  const location = request.items[0]?.location;
  const isOnly = request.items.every((line) => line.location === location);
  return isOnly && location !== DEFAULT_LOCATION ? location : undefined;
}

/** Whether it applies its good lines although it has bad ones. */
export function skipsBadLines(request: StockRequest): boolean {
  return request.kind === 'count' && request.onError === 'skip';
}

/** The lines of a count that failed validation, and are only there to be reported. */
export function malformedLines(request: StockRequest): MalformedLine[] {
  return (request.kind === 'count' && request.malformed) || [];
}

/** Tells the lines of one request apart. It is the SKU alone for a line that 0.1.0 could send. */
export function lineKey(line: { sku: string; flashSaleId?: number; location?: string }): string {
  const { sku, flashSaleId, location } = line;
  const key = flashSaleId === undefined ? sku : `${sku}\0${flashSaleId}`;
  // With no location, a count or an adjustment means `default`, but a shipment means any.
  const isImplied = !location || (location === DEFAULT_LOCATION && !('quantity' in line));
  return isImplied ? key : `${key}\0@${location}`;
}
