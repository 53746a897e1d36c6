import { insertStatement, type Statement } from '../../platform/database/bulk-sql.js';
import type { IdRange, Pipeline } from '../../platform/database/pipeline.js';
import { Draft } from '../operations/draft.js';
import type { Operation } from '../operations/operation.js';
import { lockItems, selectSkus, toItems, updateQuantities } from './items.js';
import { insertMovements } from './ledger.js';
import { receiptRow, selectReceipts, toReceipts, type Receipt } from './receipts.js';
import {
  insertReservations,
  selectReservations,
  toReservations,
  updateReservations,
} from './reservations.js';

/**
 * Locks the operations' rows and reads all else that decides them, in one round trip.
 *
 * The locks must come first. Otherwise, with one unit left:
 * 1. An order takes the unit, and has not committed yet.
 * 2. Its retry looks for the key, and finds no receipt.
 * 3. The order commits.
 * 4. The retry locks the row, finds no stock, and is refused for a unit that it has bought.
 */
export async function openDraft(
  tx: Pipeline,
  operations: Operation[],
  awaitedSkus: string[],
  waitMs: number,
  now: () => number,
): Promise<Draft> {
  const awaited = new Set(awaitedSkus);
  const others = operations.flatMap(({ skus }) => skus).filter((sku) => !awaited.has(sku));
  const keys = operations.flatMap((each) => ('key' in each ? [each.key, each.otherKey] : []));
  const ids = operations.flatMap((each) => ('key' in each ? [] : [each.reservationId]));
  const rows = await tx.send({
    items: [...lockItems(tx, awaited, waitMs), ...lockItems(tx, others, 0)],
    receipts: selectReceipts(keys),
    reservations: selectReservations(ids),
  });
  const items = new Map(toItems(rows.items).map((item) => [item.sku, item]));
  return new Draft(now(), items, toReceipts(rows.receipts), toReservations(rows.reservations));
}

/** Those of these SKUs that exist, whoever has their rows. For none, it makes no round trip. */
export async function findExistingSkus(tx: Pipeline, skus: string[]): Promise<Set<string>> {
  if (skus.length === 0) return new Set();
  return toSkus((await tx.send({ existing: selectSkus(skus) })).existing);
}

const toSkus = (rows: unknown[]): Set<string> =>
  new Set((rows as { sku: string }[]).map(({ sku }) => sku));

/**
 * Writes the draft's changes and events and commits, in one round trip, which gives new receipts
 * their ids. Returns those of `unseenSkus` that exist.
 *
 * If a batch on other SKUs has taken one of the keys meanwhile, the unique index fails the
 * transaction, and its rerun finds that receipt.
 */
export async function commitDraft(
  tx: Pipeline,
  draft: Draft,
  events: Iterable<Statement>,
  unseenSkus: string[],
): Promise<Set<string>> {
  const { newReceipts, now } = draft;
  const ids = tx.generatedIds('stock_operation', newReceipts.length);
  const places = new Map<object, number>(newReceipts.map((receipt, at) => [receipt, at]));
  const idOf = (operation: { id: number }): number | { sql: string } =>
    operation.id || { sql: ids.sqlAt(places.get(operation)!) };
  const insertReceipts = (receipts: Receipt[]): Statement[] => {
    const rows = receipts.map((receipt) => receiptRow(receipt, now));
    return [insertStatement('stock_operation', rows), ...ids.statements];
  };

  const rows = await tx.commit({
    ids: newReceipts.length > 0 ? insertReceipts(newReceipts) : [],
    changes: [
      ...insertReservations(
        Array.from(draft.newReservations, ([receipt, made]) => ({ ...made, id: idOf(receipt) })),
      ),
      ...updateReservations(draft.changedReservations),
      ...updateQuantities(draft.changedItems),
      ...insertMovements(
        draft.moves.map(({ change, cause }) => ({
          sku: change.item.sku,
          type: cause.type,
          onHandDelta: change.onHandDelta,
          reservedDelta: change.reservedDelta,
          reason: cause.reason,
          reference: cause.reference,
          actor: cause.actor,
          operationId: idOf(cause.operation),
          createdAt: now,
        })),
      ),
    ],
    events,
    existing: selectSkus(unseenSkus),
  });

  const [range] = rows.ids as IdRange[];
  newReceipts.forEach((receipt, at) => (receipt.id = range!.first + at * range!.step));
  return toSkus(rows.existing);
}
