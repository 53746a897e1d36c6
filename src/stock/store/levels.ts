import type { EntityManager } from 'typeorm';
import {
  inStatements,
  placeholders,
  replaceStatements,
  selectIn,
  type Statement,
} from '../../platform/database/bulk-sql.js';
import type { Item } from '../item.js';
import { isStored, type Quantities, type StockedItem } from '../locations/levels.js';
import { DEFAULT_LOCATION } from '../locations/location.js';
import type { Change } from '../operations/draft.js';
import { toItems } from './items.js';

type LevelRow = Quantities & { sku: string; location: string };

const SELECT = 'SELECT sku, location, on_hand AS onHand, reserved, unshipped FROM stock_level';

export function selectLevels(skus: Iterable<string>): Iterable<Statement> {
  return inStatements(`${SELECT} WHERE sku`, new Set(skus));
}

/**
 * Only the levels at one location, and those that add to a SKU's total of unshipped units. They do
 * not tell what `default` or any other location has.
 */
export function selectLevelsAt(location: string, skus: Iterable<string>): Statement[] {
  const select = `${SELECT} WHERE (location = ? OR unshipped <> 0) AND sku`;
  return Array.from(inStatements(select, new Set(skus)), ({ sql, values = [] }) => {
    return { sql, values: [location, ...values] };
  });
}

/** By SKU. Levels of other SKUs are left out. */
export function toStock(items: Item[], levelRows: unknown[]): Map<string, StockedItem> {
  const stock = new Map<string, StockedItem>();
  for (const item of items) stock.set(item.sku, Object.assign(item, { levels: [] }));
  for (const level of levelRows as LevelRow[]) stock.get(level.sku)?.levels.push(level);
  return stock;
}

/** Writes the levels that these changes have altered. Their SKUs' rows must be locked. */
export function saveLevels(changes: Change[]): Iterable<Statement> {
  const altered = new Map<StockedItem['levels'][number], string>();
  for (const { item, location, delta } of changes) {
    if (!isStored(location, delta.unshipped)) continue;
    altered.set(
      item.levels.find((level) => level.location === location)!,
      item.sku,
    );
  }
  const rows = Array.from(altered, ([{ location, onHand, reserved, unshipped }, sku]) => {
    return { sku, location, on_hand: onHand, reserved, unshipped };
  });
  return replaceStatements('stock_level', rows);
}

/** One statement reads a SKU and its levels, so that they agree without a lock. */
const withLevels = (items: string): string =>
  `SELECT i.sku, inventory_policy AS inventoryPolicy, i.on_hand AS onHand, i.reserved, retired,
    location, l.on_hand AS onHandThere, l.reserved AS reservedThere, unshipped
    FROM ${items} AS i LEFT JOIN stock_level l ON l.sku = i.sku`;

interface JoinedRow {
  sku: string;
  location: string | null;
  onHandThere: number;
  reservedThere: number;
  unshipped: number;
}

function fromJoined(rows: JoinedRow[]): StockedItem[] {
  const levels = rows
    .filter(({ location }) => location !== null)
    .map(({ sku, location, onHandThere: onHand, reservedThere: reserved, unshipped }) => {
      return { sku, location, onHand, reserved, unshipped };
    });
  return [...toStock(toItems(rows), levels).values()];
}

/** Retired items too. */
export async function findStock(db: EntityManager, skus: string[]): Promise<StockedItem[]> {
  return fromJoined(await selectIn(db, `${withLevels('stock_item')} WHERE i.sku`, new Set(skus)));
}

export interface StockFilter {
  sku?: string[];
  /** Unless SKUs are named, only those that have been stocked there. At `default`, all have. */
  location?: string;
  /** At `location`, or in total. */
  maxAvailable?: number;
}

/** A page of the SKUs on sale, in their order. */
export async function pageOfStock(
  db: EntityManager,
  afterSku: string,
  limit: number,
  filter: StockFilter = {},
): Promise<StockedItem[]> {
  const conditions = [
    { sql: 'retired = 0 AND sku > ?', values: [afterSku] },
    ...conditionsOf(filter),
  ];
  const page = `(SELECT * FROM stock_item s WHERE ${conditions.map(({ sql }) => sql).join(' AND ')}
    ORDER BY sku LIMIT ${limit})`;
  const values = conditions.flatMap((condition) => condition.values ?? []);
  return fromJoined(await db.query(`${withLevels(page)} ORDER BY i.sku, location`, values));
}

function* conditionsOf({ sku, location, maxAvailable }: StockFilter): Generator<Statement> {
  const ownLevels = 'FROM stock_level l WHERE l.sku = s.sku';
  const sum = `SELECT COALESCE(SUM(l.on_hand - l.reserved), 0) ${ownLevels}`;
  const isOther = location !== undefined && location !== DEFAULT_LOCATION;
  if (sku) yield { sql: `sku IN (${placeholders(sku.length)})`, values: sku };
  else if (isOther)
    yield { sql: `EXISTS (SELECT 1 ${ownLevels} AND location = ?)`, values: [location] };

  if (maxAvailable === undefined) return;
  if (isOther) yield { sql: `(${sum} AND location = ?) <= ?`, values: [location, maxAvailable] };
  else yield { sql: `on_hand - reserved - (${location ? sum : 0}) <= ?`, values: [maxAvailable] };
}
