import type { StockedItem } from '../locations/levels.js';
import { DEFAULT_LOCATION } from '../locations/location.js';
import type { Part } from '../part.js';
import type { OrderOptions } from '../reservation.js';
import type { Cause, Change, Draft } from './draft.js';

/** What one unit does to its level, and to the totals of its sale if it has one. */
export interface Effect {
  onHand?: number;
  reserved?: number;
  unshipped?: number;
  held?: number;
  sold?: number;
}

export const HOLD: Effect = { reserved: +1, held: +1 };
export const RELEASE: Effect = { reserved: -1, held: -1 };

export function selling({ awaitsShipment }: OrderOptions): Effect {
  return { onHand: -1, unshipped: awaitsShipment ? +1 : 0, sold: +1 };
}

export function confirming(options: OrderOptions): Effect {
  return { ...RELEASE, ...selling(options) };
}

export function moveParts(draft: Draft, parts: Part[], effect: Effect, cause: Cause): void {
  const { onHand = 0, reserved = 0, unshipped = 0, held = 0, sold = 0 } = effect;
  for (const { sku, quantity, location, sale } of parts) {
    const units = location === null ? 0 : quantity;
    const change: Change = {
      item: draft.rows.items.get(sku)!,
      location: location ?? DEFAULT_LOCATION,
      delta: { onHand: onHand * units, reserved: reserved * units, unshipped: unshipped * units },
    };
    if (sale && (held || sold)) {
      const { id, customer } = sale;
      change.sale = { id, customer, heldDelta: held * quantity, soldDelta: sold * quantity };
    }
    draft.move(change, cause);
  }
}

export function moveOnHand(
  draft: Draft,
  item: StockedItem,
  location: string,
  onHand: number,
  cause: Cause,
): void {
  draft.move({ item, location, delta: { onHand, reserved: 0, unshipped: 0 } }, cause);
}
