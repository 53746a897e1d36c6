import type { Statement } from '../../platform/database/bulk-sql.js';
import type { Cause, Draft } from '../operations/draft.js';
import { updateQuantities } from './items.js';
import { insertMovements, type NewMovement } from './ledger.js';
import { saveLevels } from './levels.js';

/** Writes the totals and levels that a draft's moves have left, and a ledger row for each move. */
export function saveMoves(
  { moves, now }: Draft,
  idOf: (operation: Cause['operation']) => NewMovement['operationId'],
): Statement[] {
  const changes = moves.map(({ change }) => change);
  const movements = moves.map(({ change: { item, location, delta, sale }, cause }) => ({
    sku: item.sku,
    type: cause.type,
    location,
    onHandDelta: delta.onHand,
    reservedDelta: delta.reserved,
    unshippedDelta: delta.unshipped,
    sale,
    reason: cause.reason,
    reference: cause.reference,
    actor: cause.actor,
    operationId: idOf(cause.operation),
    createdAt: now,
  }));
  return [
    ...updateQuantities(new Set(changes.map(({ item }) => item))),
    ...saveLevels(changes),
    ...insertMovements(movements),
  ];
}
