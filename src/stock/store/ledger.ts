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
type NewMovement = Omit<Movement, 'operationId'> & { operationId: number | null | { sql: string } };

export function insertMovements(movements: NewMovement[]): Iterable<Statement> {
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
  }));
  return insertStatements('stock_movement', rows);
}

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
): Promise<({ id: number } & Movement)[]> {
  const index = sku && !reference ? forceIndex('stock_movement_sku') : '';
  const [where, parameters] = whereGiven({
    'sku = ?': sku,
    'reference = ?': reference,
    'id > ?': afterId,
  });
  return db.query(
    `SELECT id, sku, type, on_hand_delta AS onHandDelta, reserved_delta AS reservedDelta, reason,
      reference, actor, operation_id AS operationId, created_at AS createdAt
      FROM stock_movement${index} ${where} ORDER BY id LIMIT ?`,
    [...parameters, limit],
  );
}
