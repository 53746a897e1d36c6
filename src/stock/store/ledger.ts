import type { EntityManager } from 'typeorm';
import { insertStatements, type Statement } from '../../platform/database/bulk-sql.js';
import type { ForceIndex } from '../../platform/database/dialect.js';
import { whereGiven } from './where-given.js';

export const MOVEMENT_TYPES = [
  'count',
  'adjustment',
  'deduction',
  'reservation',
  'confirmation',
  'release',
  'expiry',
] as const;

/** What a movement does to the totals of a sale, and to those of a customer in it. */
export interface SaleChange {
  id: number;
  customer: string | null;
  heldDelta: number;
  soldDelta: number;
}

/** One change to one SKU. A SKU's movements add up to its quantities. */
export interface Movement {
  sku: string;
  type: (typeof MOVEMENT_TYPES)[number];
  onHandDelta: number;
  reservedDelta: number;
  reason: string | null;
  reference: string | null;
  /** The name of the token that made it. */
  actor: string | null;
  /** Null for the quantity that a SKU was created with. */
  operationId: number | null;
  createdAt: number;
}

/** Its operation may be inserted in the same round trip, and have only SQL for an id. */
type NewMovement = Omit<Movement, 'operationId'> & {
  operationId: number | null | { sql: string };
  sale?: SaleChange;
};

export function insertMovements(movements: NewMovement[]): Iterable<Statement> {
  // A batch that has no use for the later columns does not name them.
  const hasSale = movements.some(({ sale }) => sale);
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
  sku?: string;
  reference?: string;
}

export function searchMovements(
  db: EntityManager,
  { sku, reference }: MovementFilter,
  afterId: number,
  limit: number,
  forceIndex: ForceIndex,
): Promise<StoredMovement[]> {
  const index = sku && !reference ? forceIndex('stock_movement_sku') : '';
  const [where, parameters] = whereGiven({
    'sku = ?': sku,
    'reference = ?': reference,
    'id > ?': afterId,
  });
  return db.query(
    `SELECT id, sku, type, on_hand_delta AS onHandDelta, reserved_delta AS reservedDelta, reason,
      reference, actor, operation_id AS operationId, created_at AS createdAt,
      sale_id AS flashSaleId
      FROM stock_movement${index} ${where} ORDER BY id LIMIT ?`,
    [...parameters, limit],
  );
}
