import { insertStatement, type Statement } from '../../platform/database/bulk-sql.js';
import type { Groups, IdRange, Pipeline } from '../../platform/database/pipeline.js';
import type { Location } from '../locations/location.js';
import { Draft, type DraftRows } from '../operations/draft.js';
import type { KeyedOperation, Operation } from '../operations/operation.js';
import { countedLocation, linesThatTake, linesToSell } from '../operations/request.js';
import { lockItems, selectItems, selectSkus, toItems } from './items.js';
import { selectLevels, selectLevelsAt, toStock } from './levels.js';
import { SELECT_LOCATIONS } from './locations.js';
import { saveMoves } from './moves.js';
import { selectOffers, toOffers } from './offers.js';
import { saveOrders, selectOrders, toOrders } from './orders.js';
import { receiptRow, selectReceipts, toReceipts, type Receipt } from './receipts.js';
import {
  insertReservations,
  rewriteReservations,
  selectReservations,
  toReservations,
  updateReservations,
} from './reservations.js';
import { addSaleTotals, selectCustomerUnits, toCustomerUnits } from './sale-totals.js';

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
  const rows = await tx.send({
    items: [...lockItems(tx, awaited, waitMs), ...lockItems(tx, others, 0)],
    ...selectContext(tx, operations),
    receipts: selectKeys(operations),
  });
  return new Draft(now(), toDraftRows(rows));
}

/**
 * The same rows as of one moment, with no lock, for a draft that is never written. The keys are
 * read after that moment, and include those of batches that have not committed yet.
 */
export async function peekDraft(
  tx: Pipeline,
  operations: KeyedOperation[],
  now: number,
): Promise<Draft> {
  const items = selectItems(operations.flatMap(({ skus }) => skus));
  const rows = await tx.peek({ ...selectContext(tx, operations), items }, selectKeys(operations));
  return new Draft(now, toDraftRows({ ...rows, receipts: rows.uncommitted }));
}

type Selected = keyof DraftRows | 'levels';
type Context = Exclude<Selected, 'items' | 'receipts'>;

/** The offers are first, because they also read the clock. A list that nobody needs is empty. */
function selectContext(tx: Pipeline, operations: Operation[]): Groups<Context> {
  const keyed = operations.filter((each) => 'key' in each);
  const lines = keyed.flatMap(({ request }) => linesToSell(request));
  const saleIds = lines.flatMap(({ flashSaleId }) => flashSaleId ?? []);
  return {
    offers: selectOffers(
      keyed.flatMap(({ request }) => linesThatTake(request)).map(({ sku }) => sku),
      saleIds,
      tx.nowMs,
    ),
    customerUnits: selectCustomerUnits(keyed),
    levels: selectNeededLevels(operations),
    locations: [{ sql: SELECT_LOCATIONS }],
    reservations: selectReservations(operations.flatMap((each) => each.reservationId ?? [])),
    orders: selectOrders(keyed.flatMap(({ order }) => order?.id ?? [])),
  };
}

/** A warehouse's count has thousands of lines, and no use for their levels elsewhere. */
function selectNeededLevels(operations: Operation[]): Iterable<Statement> {
  const skus = operations.flatMap((each) => each.skus);
  const location = operations.length === 1 ? countedLocation(operations[0]!.request) : undefined;
  return location ? selectLevelsAt(location, skus) : selectLevels(skus);
}

function selectKeys(operations: Operation[]): Iterable<Statement> {
  return selectReceipts(
    operations.flatMap((each) => ('key' in each ? [each.key, each.otherKey] : [])),
  );
}

function toDraftRows(rows: Record<Selected, unknown[]>): DraftRows {
  return {
    items: toStock(toItems(rows.items), rows.levels),
    locations: (rows.locations as Location[]).map(({ code }) => code),
    offers: toOffers(rows.offers),
    customerUnits: toCustomerUnits(rows.customerUnits),
    receipts: toReceipts(rows.receipts),
    reservations: toReservations(rows.reservations),
    orders: toOrders(rows.orders),
  };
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
      ...rewriteReservations([...draft.editedReservations]),
      ...saveOrders([
        ...Array.from(draft.newOrders, ([receipt, order]) => ({ ...order, id: idOf(receipt) })),
        ...draft.changedOrders.values(),
      ]),
      ...saveMoves(draft, (operation) => operation && idOf(operation)),
      ...addSaleTotals(tx, draft),
    ],
    events,
    existing: selectSkus(unseenSkus),
  });

  const [range] = rows.ids as IdRange[];
  newReceipts.forEach((receipt, at) => (receipt.id = range!.first + at * range!.step));
  return toSkus(rows.existing);
}
