import type { EntityManager } from 'typeorm';
import {
  insertStatements,
  inStatements,
  runAll,
  selectIn,
  updateStatements,
  type NewRow,
  type Statement,
} from '../../platform/database/bulk-sql.js';
import type { ForceIndex } from '../../platform/database/dialect.js';
import { DEFAULT_LOCATION } from '../locations/location.js';
import type { Part } from '../part.js';
import type { OrderOptions, Reservation, ReservationStatus } from '../reservation.js';
import { whereGiven } from './where-given.js';

const WITH_LINES = 'stock_reservation JOIN stock_reservation_line ON reservation_id = id';

export interface ReservationFilter {
  sku?: string;
  status?: ReservationStatus;
  reference?: string;
}

export async function findReservations(
  db: EntityManager,
  ids: number[],
): Promise<Map<number, Reservation>> {
  return toReservations(await runAll(db, selectReservations(ids)));
}

export function selectReservations(ids: number[]): Iterable<Statement> {
  const select = `SELECT id, status, reference, expires_at AS expiresAt, created_at AS createdAt,
    options, sku, quantity, held, sale_id AS saleId, unit_price AS unitPrice, customer, location
    FROM ${WITH_LINES} LEFT JOIN stock_reservation_option ON owner_id = id WHERE id`;
  return inStatements(select, new Set(ids), 'ORDER BY id, position');
}

/** A reservation, and one of its parts. */
interface Row extends Omit<Reservation, 'parts' | 'options'> {
  options: string | null;
  sku: string;
  quantity: number;
  /** What the part added to `reserved`: its quantity, or 0 if it is untracked. */
  held: number;
  location: string | null;
  saleId: number | null;
  unitPrice: string;
  customer: string | null;
}

/** By id, and in the order of their ids. */
export function toReservations(rows: unknown[]): Map<number, Reservation> {
  const found = new Map<number, Reservation>();
  for (const row of rows as Row[]) {
    const { id, status, reference, expiresAt, createdAt } = row;
    if (!found.has(id)) {
      const options = JSON.parse(row.options ?? '{}') as OrderOptions;
      found.set(id, { id, status, parts: [], options, reference, expiresAt, createdAt });
    }
    found.get(id)!.parts.push(toPart(row));
  }
  return found;
}

function toPart({ sku, quantity, held, location, saleId, unitPrice, customer }: Row): Part {
  const sale = saleId === null ? null : { id: saleId, unitPrice, customer };
  return { sku, quantity, location: held > 0 ? (location ?? DEFAULT_LOCATION) : null, sale };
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
  const sql = `SELECT DISTINCT ${id} AS id FROM stock_reservation${byStatus}${lines} ${where}
    ORDER BY ${id} LIMIT ?`;
  const rows = await db.query<{ id: number }[]>(sql, [...parameters, limit]);
  const ids = rows.map((row) => row.id);
  return [...(await findReservations(db, ids)).values()];
}

/** Those of these SKUs that are still held, each with the oldest reservation that holds it. */
export function findHolds(
  db: EntityManager,
  skus: string[],
  now: number,
): Promise<{ sku: string; reservationId: number }[]> {
  // CROSS JOIN has SQLite start from the live holds, and not from all that a SKU has ever had.
  const select = `SELECT sku, MIN(id) AS reservationId
    FROM stock_reservation CROSS JOIN stock_reservation_line ON reservation_id = id
    WHERE status = 'held' AND expires_at > ${now} AND sku`;
  return selectIn(db, select, skus, 'GROUP BY sku');
}

/** Its id is that of its operation, which is inserted in the same round trip. */
type NewReservation = Omit<Reservation, 'id'> & { id: number | { sql: string } };

export function insertReservations(made: NewReservation[]): Statement[] {
  const rows = made.map(({ id, status, reference, expiresAt, createdAt }) => ({
    id,
    status,
    reference,
    expires_at: expiresAt,
    created_at: createdAt,
  }));
  return [...insertStatements('stock_reservation', rows), ...insertContents(made)];
}

function insertContents(reservations: NewReservation[]): Statement[] {
  const lineRows = reservations.flatMap(({ id, parts }) =>
    parts.map(({ sku, quantity, location, sale }, position) => ({
      reservation_id: id,
      position,
      sku,
      quantity,
      held: location === null ? 0 : quantity,
      location: location === DEFAULT_LOCATION ? null : location,
      sale_id: sale?.id ?? null,
      unit_price: sale?.unitPrice ?? null,
      customer: sale?.customer ?? null,
    })),
  );
  const optionRows = reservations
    .map(({ id, options }): NewRow => ({ owner_id: id, options: JSON.stringify(options) }))
    .filter(({ options }) => options !== '{}');
  return [
    ...insertStatements('stock_reservation_line', lineRows),
    ...insertStatements('stock_reservation_option', optionRows),
  ];
}

/** Writes their parts and options anew. */
export function rewriteReservations(edited: Reservation[]): Statement[] {
  const ids = edited.map(({ id }) => id);
  return [
    ...inStatements('DELETE FROM stock_reservation_line WHERE reservation_id', ids),
    ...inStatements('DELETE FROM stock_reservation_option WHERE owner_id', ids),
    ...insertContents(edited),
  ];
}

/** Writes their status and expiry. */
export function updateReservations(changed: Iterable<Reservation>): Iterable<Statement> {
  const rows = Array.from(changed, ({ id, status, expiresAt }) => ({
    id,
    status,
    expires_at: expiresAt,
  }));
  return updateStatements('stock_reservation', rows);
}
