import type { EntityManager } from 'typeorm';
import { insertStatements, selectIn, type Statement } from '../../platform/database/bulk-sql.js';
import type { ForceIndex } from '../../platform/database/dialect.js';
import { isStored } from '../locations/levels.js';
import { whereGiven } from './where-given.js';

export const MOVEMENT_TYPES = [
  'count',
  'adjustment',
  'deduction',
  'reservation',
  'confirmation',
  'release',
  'expiry',
  'edit',
  'transfer',
  'shipment',
  'cancellation',
  'return',
] as const;

/** SQL for a movement's location, which is null in most rows of `default`. */
const LOCATION = "COALESCE(location, 'default')";

/** What a movement does to the totals of a sale, and to those of a customer in it. */
export interface SaleChange {
  id: number;
  customer: string | null;
  heldDelta: number;
  soldDelta: number;
}

/** One change to one SKU at one location. A SKU's movements add up to its quantities. */
export interface Movement {
  sku: string;
  type: (typeof MOVEMENT_TYPES)[number];
  location: string;
  onHandDelta: number;
  reservedDelta: number;
  unshippedDelta: number;
  reason: string | null;
  reference: string | null;
  /** The name of the token that made it. */
  actor: string | null;
  /** Null where no request to a stock route made it, as for a SKU's first quantity. */
  operationId: number | null;
  createdAt: number;
}

/** Its operation may be inserted in the same round trip, and have only SQL for an id. */
export type NewMovement = Omit<Movement, 'operationId'> & {
  operationId: number | null | { sql: string };
  sale?: SaleChange;
};

export function insertMovements(movements: NewMovement[]): Iterable<Statement> {
  // A batch that has no use for the later columns does not name them.
  const hasSale = movements.some(({ sale }) => sale);
  const hasLevel = movements.some((each) => isStored(each.location, each.unshippedDelta));
  const rows = movements.map((movement) => ({
    sku: movement.sku,
    type: movement.type,
    on_hand_delta: movement.onHandDelta,
    reserved_delta: movement.reservedDelta,
    reason: movement.reason,
    reference: movement.reference,
    actor: movement.actor,
    operation_id: movement.operationId,
    created_at: movement.createdAt,
    ...(hasLevel && { location: movement.location, unshipped_delta: movement.unshippedDelta }),
    ...(hasSale && {
      sale_id: movement.sale?.id ?? null,
      customer: movement.sale?.customer ?? null,
      sale_held_delta: movement.sale?.heldDelta ?? null,
      sale_sold_delta: movement.sale?.soldDelta ?? null,
    }),
  }));
  return insertStatements('stock_movement', rows);
}

export type StoredMovement = Movement & { id: number; flashSaleId: number | null };

export interface MovementFilter {
  sort?: 'id' | 'newest';
  sku?: string;
  reference?: string;
  type?: Movement['type'];
  location?: string;
}

export function searchMovements(
  db: EntityManager,
  { sku, reference, type, location, sort }: MovementFilter,
  afterId: number | undefined,
  limit: number,
  forceIndex: ForceIndex,
): Promise<StoredMovement[]> {
  const index = sku && !reference ? forceIndex('stock_movement_sku') : '';
  const [where, parameters] = whereGiven({
    'sku = ?': sku,
    'reference = ?': reference,
    'type = ?': type,
    [`${LOCATION} = ?`]: location,
    [sort === 'newest' ? 'id < ?' : 'id > ?']: afterId,
  });
  const order = sort === 'newest' ? 'id DESC' : 'id';
  return db.query(
    `SELECT id, sku, type, on_hand_delta AS onHandDelta, reserved_delta AS reservedDelta, reason,
      reference, actor, operation_id AS operationId, created_at AS createdAt,
      ${LOCATION} AS location, COALESCE(unshipped_delta, 0) AS unshippedDelta, sale_id AS flashSaleId
      FROM stock_movement${index} ${where} ORDER BY ${order} LIMIT ?`,
    [...parameters, limit],
  );
}

interface Found {
  id: number;
  operationId: number;
  reference: string | null;
}

/**
 * The row that a deduction wrote for a SKU, which is past `afterId`. It is `folded` if there is none
 * and retention has been at the SKU's rows up to that time.
 *
 * No index has the operation, because every sale would pay for it. But an operation gets its id
 * under the SKU's lock, so the ids rise along the SKU's rows, and a binary search finds it.
 */
export async function findMovementOf(
  db: EntityManager,
  operationId: number,
  sku: string,
  afterId: number,
  forceIndex: ForceIndex,
): Promise<Found | 'folded' | undefined> {
  const [{ end }] = await db.query<[{ end: number }]>(
    'SELECT MAX(id) + 1 AS `end` FROM stock_movement',
  );
  let low = afterId + 1;
  let high = end;
  // The first try is at the start, where the row is if `afterId` is of the same operation.
  let middle = low;
  while (low < high) {
    // Rows of the other types carry the id of an earlier reservation.
    const [row] = await db.query<Found[]>(
      `SELECT id, operation_id AS operationId, reference
        FROM stock_movement${forceIndex('stock_movement_sku')}
        WHERE sku = ? AND id >= ? AND id < ? AND operation_id IS NOT NULL
        AND type IN ('count', 'adjustment', 'deduction', 'reservation') ORDER BY id LIMIT 1`,
      [sku, middle, high],
    );
    if (row?.operationId === operationId) return row;
    if (row && row.operationId < operationId) low = row.id + 1;
    else high = middle;
    middle = Math.floor((low + high) / 2);
  }
  const balances = await db.query<unknown[]>(
    `SELECT 1 FROM stock_account a JOIN stock_movement m ON m.id = movement_id WHERE a.sku = ?
      AND m.created_at >= (SELECT created_at FROM stock_operation WHERE id = ?) LIMIT 1`,
    [sku, operationId],
  );
  return balances.length > 0 ? 'folded' : undefined;
}

/** Those of these SKUs whose quantities have ever changed. */
export async function findMovedSkus(db: EntityManager, skus: string[]): Promise<Set<string>> {
  const rows = await selectIn<{ sku: string }>(
    db,
    `SELECT sku FROM stock_item i WHERE EXISTS (SELECT 1 FROM stock_movement m WHERE m.sku = i.sku
      AND (sale_id IS NULL OR on_hand_delta <> 0 OR reserved_delta <> 0)) AND sku`,
    skus,
  );
  return new Set(rows.map(({ sku }) => sku));
}
