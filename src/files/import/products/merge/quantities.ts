import type { InventoryPolicy } from '../../../../stock/index.js';
import { quote, type Findings } from '../../findings.js';
import type { SettledRow } from '../identity/settle-skus.js';
import type { Levels } from '../stored-catalog.js';

const HOW_TO_COUNT = 'To set it, send a stock file to /imports/stock.';

/** The SKU under which a row's units are now. */
export const stockSkuOf = ({ stored, sku }: SettledRow): string => stored?.sku ?? sku;

export const changesSku = ({ stored, sku }: SettledRow): boolean => (stored?.sku ?? sku) !== sku;

/** Whether planning needs to know the row's stock. */
export function bearsOnStock({ row }: SettledRow): boolean {
  return row.quantity !== undefined || row.isInStock === true;
}

/**
 * The units that a row's SKU starts with, if any. A product file gives a SKU its units once. After
 * that the shop has sold some, and a file that was exported earlier would bring them back.
 */
export function firstQuantity(
  settled: SettledRow,
  policy: InventoryPolicy,
  levels: Levels,
  findings: Findings,
): number | undefined {
  const { row, sku } = settled;
  const level = levels.get(stockSkuOf(settled));
  if (row.isInStock && policy === 'deny' && level?.onHand === 0) {
    findings.warn(row.line, `${quote(sku)} is tracked, and its stock stays at 0. ${HOW_TO_COUNT}`);
  }
  if (row.quantity === undefined) return undefined;
  const quantity = policy === 'continue' ? row.quantity : Math.max(row.quantity, 0);
  const notApplied = (reason: string): undefined =>
    void findings.warn(
      row.line,
      `The quantity ${row.quantity} of ${quote(sku)} is not applied: ${reason}`,
    );

  if (level && !(level.isUncounted && policy !== 'untracked')) {
    if (level.onHand === quantity || level.onHand === row.quantity) return undefined;
    if (policy === 'untracked') return notApplied('it is untracked, and sells without limit.');
    return notApplied(`it keeps its stock of ${level.onHand}. ${HOW_TO_COUNT}`);
  }
  if (settled.copyOf && quantity !== 0) {
    return notApplied(
      `these may be the units of ${quote(settled.copyOf)}, so it starts at 0. ${HOW_TO_COUNT}`,
    );
  }
  if (quantity !== row.quantity) {
    const message = `The negative quantity ${row.quantity} becomes 0: the policy is ${policy}.`;
    findings.warn(row.line, message);
  }
  return quantity || undefined;
}
