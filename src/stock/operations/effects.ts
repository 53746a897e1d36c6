import type { Part } from '../part.js';
import type { Cause, Draft } from './draft.js';

/** What one unit does to its SKU's quantities, and to the totals of its sale if it has one. */
export interface Effect {
  onHand?: number;
  reserved?: number;
  held?: number;
  sold?: number;
}

export const SELL: Effect = { onHand: -1, sold: +1 };
export const HOLD: Effect = { reserved: +1, held: +1 };
export const CONFIRM: Effect = { onHand: -1, reserved: -1, held: -1, sold: +1 };
export const RELEASE: Effect = { reserved: -1, held: -1 };

export function moveParts(draft: Draft, parts: Part[], effect: Effect, cause: Cause): void {
  const { onHand = 0, reserved = 0, held = 0, sold = 0 } = effect;
  for (const { sku, quantity, tracked, sale } of parts) {
    const units = tracked ? quantity : 0;
    const change = {
      item: draft.rows.items.get(sku)!,
      onHandDelta: onHand * units,
      reservedDelta: reserved * units,
      sale: sale
        ? {
            id: sale.id,
            customer: sale.customer,
            heldDelta: held * quantity,
            soldDelta: sold * quantity,
          }
        : undefined,
    };
    draft.move(change, cause);
  }
}
