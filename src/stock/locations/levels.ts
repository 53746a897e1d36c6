import type { Item, Level } from '../item.js';
import { DEFAULT_LOCATION } from './location.js';

export interface Quantities {
  onHand: number;
  reserved: number;
  /** Sold units that await their shipment. They are on the shelf, and not in `onHand`. */
  unshipped: number;
}

/**
 * A SKU with its rows of `stock_level`, which change only under its row lock. The row of `default`
 * counts only `unshipped`: its other figures are what the other rows leave of the totals. So a shop
 * with one location has no such rows to write, and version 0.1.0 cannot put them out of step.
 */
export interface StockedItem extends Item {
  levels: (Quantities & { location: string })[];
}

export interface LocationLevel extends Quantities {
  location: string;
  available: number;
}

export function totalOf({ sku, onHand, reserved, levels }: StockedItem): Level & Quantities {
  const unshipped = levels.reduce((sum, level) => sum + level.unshipped, 0);
  return { sku, onHand, reserved, available: onHand - reserved, unshipped };
}

export function levelAt(item: StockedItem, location: string): LocationLevel {
  const stored = item.levels.find((level) => level.location === location);
  let { onHand = 0, reserved = 0 } = stored ?? {};
  if (location === DEFAULT_LOCATION) {
    onHand = item.levels.reduce((rest, level) => rest - level.onHand, item.onHand);
    reserved = item.levels.reduce((rest, level) => rest - level.reserved, item.reserved);
  }
  return {
    location,
    onHand,
    reserved,
    available: onHand - reserved,
    unshipped: stored?.unshipped ?? 0,
  };
}

/** At `default`, and then wherever else the SKU has been stocked. */
export function levelsOf(item: StockedItem): LocationLevel[] {
  const codes = new Set([DEFAULT_LOCATION, ...item.levels.map(({ location }) => location)]);
  return Array.from(codes, (code) => levelAt(item, code));
}

/** Whether a change of these quantities alters a row of `stock_level`. */
export function isStored(location: string, unshippedDelta: number): boolean {
  return location !== DEFAULT_LOCATION || unshippedDelta !== 0;
}

export function addToLevel(item: StockedItem, location: string, delta: Quantities): void {
  item.onHand += delta.onHand;
  item.reserved += delta.reserved;
  if (!isStored(location, delta.unshipped)) return;
  let level = item.levels.find((each) => each.location === location);
  if (!level) item.levels.push((level = { location, onHand: 0, reserved: 0, unshipped: 0 }));
  level.unshipped += delta.unshipped;
  if (location === DEFAULT_LOCATION) return;
  level.onHand += delta.onHand;
  level.reserved += delta.reserved;
}
