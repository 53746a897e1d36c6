export const RESERVATION_STATUSES = ['held', 'confirmed', 'released', 'expired'] as const;
export type ReservationStatus = (typeof RESERVATION_STATUSES)[number];

export interface ReservationLine {
  sku: string;
  quantity: number;
  /** What it added to `reserved`, and so gives back whatever the policy is then: 0 if untracked. */
  held: number;
}

/** It changes only under the row locks of all its SKUs, and so needs no lock of its own. */
export interface Reservation {
  /** That of the operation that made it. */
  id: number;
  status: ReservationStatus;
  lines: ReservationLine[];
  reference: string | null;
  expiresAt: number;
  createdAt: number;
}

/** A reservation as callers see it, after its id. */
export interface ReservationView {
  status: ReservationStatus;
  items: { sku: string; quantity: number }[];
  reference: string | null;
  expiresAt: string;
  createdAt: string;
}

export function viewOf(reservation: Omit<Reservation, 'id'>): ReservationView {
  const { status, lines, reference, expiresAt, createdAt } = reservation;
  return {
    status,
    items: lines.map(({ sku, quantity }) => ({ sku, quantity })),
    reference,
    expiresAt: new Date(expiresAt).toISOString(),
    createdAt: new Date(createdAt).toISOString(),
  };
}

export function isOverdue({ status, expiresAt }: Reservation, now: number): boolean {
  return status === 'held' && expiresAt <= now;
}

export function skusOf({ lines }: Reservation): string[] {
  return lines.map((line) => line.sku).sort();
}
