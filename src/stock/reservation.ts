import { linesOf, type LineView, type Part } from './part.js';

export const RESERVATION_STATUSES = ['held', 'confirmed', 'released', 'expired'] as const;
export type ReservationStatus = (typeof RESERVATION_STATUSES)[number];

/** What a deduction or a reservation says besides its lines. Each is absent at its default. */
export interface OrderOptions {
  customer?: string;
  awaitsShipment?: true;
  /** The codes to take units from, in order. By default all, by priority. */
  locations?: string[];
  split?: false;
}

/** It changes only under the row locks of all its SKUs, and so needs no lock of its own. */
export interface Reservation {
  /** That of the operation that made it. */
  id: number;
  status: ReservationStatus;
  parts: Part[];
  options: OrderOptions;
  reference: string | null;
  expiresAt: number;
  createdAt: number;
}

/** A reservation as callers see it, after its id. */
interface ReservationView extends OrderOptions {
  status: ReservationStatus;
  items: LineView[];
  reference: string | null;
  expiresAt: string;
  createdAt: string;
}

export function viewOf(reservation: Omit<Reservation, 'id'>): ReservationView {
  const { status, parts, options, reference, expiresAt, createdAt } = reservation;
  return {
    status,
    items: linesOf(parts),
    reference,
    expiresAt: new Date(expiresAt).toISOString(),
    createdAt: new Date(createdAt).toISOString(),
    ...options,
  };
}

export function isOverdue({ status, expiresAt }: Reservation, now: number): boolean {
  return status === 'held' && expiresAt <= now;
}
