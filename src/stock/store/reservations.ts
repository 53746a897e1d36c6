import type { EntityManager } from 'typeorm';
import {
  insertRows,
  placeholders,
  selectIn,
  updateRows,
  type SqlRow,
} from '../../platform/database/bulk-sql.js';
import type { ForceIndex } from '../../platform/database/dialect.js';
import type { Reservation, ReservationLine, ReservationStatus } from '../reservation.js';
import { whereGiven } from './where-given.js';

const WITH_LINES = 'stock_reservation JOIN stock_reservation_line ON reservation_id = id';

export interface ReservationFilter {
  sku?: string;
  status?: ReservationStatus;
  reference?: string;
}

/** By id, and in the order of their ids. */
export async function findReservations(
  db: EntityManager,
  ids: number[],
): Promise<Map<number, Reservation>> {
  const rows = await selectIn<Omit<Reservation, 'lines'> & ReservationLine>(
    db,
    `SELECT id, status, reference, expires_at AS expiresAt, created_at AS createdAt,
      sku, quantity, held FROM ${WITH_LINES} WHERE id`,
    new Set(ids),
    'ORDER BY id, position',
  );
  const found = new Map<number, Reservation>();
  for (const { id, status, reference, expiresAt, createdAt, sku, quantity, held } of rows) {
    if (!found.has(id)) found.set(id, { id, status, reference, expiresAt, createdAt, lines: [] });
    found.get(id)!.lines.push({ sku, quantity, held });
  }
  return found;
}

export async function searchReservations(
  db: EntityManager,
  { sku, status, reference }: ReservationFilter,
  afterId: number,
  limit: number,
  forceIndex: ForceIndex,
): Promise<Reservation[]> {
  // With two filters, only the database knows which leaves fewer rows.
  const alone = [sku, status, reference].filter(Boolean).length === 1;
  const byStatus = alone && status ? forceIndex('stock_reservation_status') : '';
  const bySku = alone && sku ? forceIndex('stock_reservation_line_sku') : '';
  const lines = sku ? ` JOIN stock_reservation_line${bySku} ON reservation_id = id` : '';
  // Ordering by the line's own column lets a SKU's index give the page with no sort.
  const id = sku ? 'reservation_id' : 'id';
  const [where, parameters] = whereGiven({
    'sku = ?': sku,
    'status = ?': status,
    'reference = ?': reference,
    [`${id} > ?`]: afterId,
  });
  const sql = `SELECT id FROM stock_reservation${byStatus}${lines} ${where} ORDER BY ${id} LIMIT ?`;
  const rows = await db.query<{ id: number }[]>(sql, [...parameters, limit]);
  const ids = rows.map((row) => row.id);
  return [...(await findReservations(db, ids)).values()];
}

/** The longest overdue first. */
export async function findOverdueIds(
  db: EntityManager,
  now: number,
  limit: number,
): Promise<number[]> {
  const rows = await db.query<{ id: number }[]>(
    `SELECT id FROM stock_reservation WHERE status = 'held' AND expires_at <= ?
      ORDER BY expires_at LIMIT ?`,
    [now, limit],
  );
  return rows.map((row) => row.id);
}

/** Some reservation that still holds one of these SKUs. */
export async function findHold(
  db: EntityManager,
  skus: string[],
  now: number,
): Promise<{ id: number; sku: string } | undefined> {
  const [hold] = await db.query<{ id: number; sku: string }[]>(
    `SELECT id, sku FROM ${WITH_LINES}
      WHERE status = 'held' AND expires_at > ? AND sku IN (${placeholders(skus.length)}) LIMIT 1`,
    [now, ...skus],
  );
  return hold;
}

export async function insertReservations(tx: EntityManager, made: Reservation[]): Promise<void> {
  await insertRows(tx, 'stock_reservation', made.map(toRow));
  const lineRows = made.flatMap(({ id, lines }) =>
    lines.map(({ sku, quantity, held }, position) => ({
      reservation_id: id,
      position,
      sku,
      quantity,
      held,
    })),
  );
  await insertRows(tx, 'stock_reservation_line', lineRows);
}

/** Writes their status and expiry. Lines never change. */
export function saveReservations(tx: EntityManager, changed: Reservation[]): Promise<void> {
  return updateRows(tx, 'stock_reservation', changed.map(toRow));
}

function toRow({ id, status, reference, expiresAt, createdAt }: Reservation): SqlRow {
  return { id, status, reference, expires_at: expiresAt, created_at: createdAt };
}
