import { z } from 'zod';
import { MAX_NAME_LENGTH, text } from '../platform/schemas.js';

/** The limit on a line and on a SKU's quantities, so that a 32-bit client can hold them. */
export const MAX_QUANTITY = 2 ** 31 - 1;

export const signedQuantity = z.int().min(-MAX_QUANTITY).max(MAX_QUANTITY);

/** Taken exactly as given: letter case and spaces count. */
export const sku = text(MAX_NAME_LENGTH).min(1, 'must not be empty');

export const inventoryPolicy = z
  .enum(['deny', 'continue', 'untracked'])
  .describe('`deny` stops at zero, `continue` takes backorders, `untracked` counts no sales');
export type InventoryPolicy = z.output<typeof inventoryPolicy>;

export interface Item {
  sku: string;
  inventoryPolicy: InventoryPolicy;
  /** Unsold units, reserved ones included. */
  onHand: number;
  reserved: number;
  /** The SKU has left the catalog. Its row stays, as its ledger does. */
  retired: boolean;
}

export interface Level {
  sku: string;
  onHand: number;
  reserved: number;
  available: number;
}

export function levelOf({ sku, onHand, reserved }: Item): Level {
  return { sku, onHand, reserved, available: onHand - reserved };
}

/** Bounding `available` too means that no later confirmation can overflow `onHand`. */
export function overflows(item: Item, onHandDelta: number, reservedDelta: number): boolean {
  const onHand = item.onHand + onHandDelta;
  const reserved = item.reserved + reservedDelta;
  return Math.max(onHand, reserved, reserved - onHand) > MAX_QUANTITY;
}
