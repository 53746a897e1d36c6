import { lineOf, partsByLine, type Part } from '../part.js';
import type { OrderOptions } from '../reservation.js';

/** Each kind of follow-up, and the figure of an order that it raises. */
export const PROGRESS = {
  shipment: 'shipped',
  cancellation: 'cancelled',
  return: 'returned',
} as const;
export type FollowUpKind = keyof typeof PROGRESS;
type Figure = (typeof PROGRESS)[FollowUpKind];

type OrderPart = Part & Record<Figure, number>;

/**
 * A deduction or a confirmed reservation, under that id. It changes only under the row locks of all
 * its SKUs. It is stored as JSON, so these fields must stay readable.
 */
export interface Order {
  id: number;
  reference: string | null;
  customer: string | null;
  awaitsShipment: boolean;
  parts: OrderPart[];
}

/** An order that has had no follow-up yet. */
export function newOrder(
  id: number,
  { parts, options, reference }: { parts: Part[]; options: OrderOptions; reference: string | null },
): Order {
  return {
    id,
    reference,
    customer: options.customer ?? null,
    awaitsShipment: options.awaitsShipment ?? false,
    parts: parts.map((part) => ({ ...part, shipped: 0, cancelled: 0, returned: 0 })),
  };
}

/** How many units of a part a follow-up can still take. */
export function unitsLeft(order: Order, part: OrderPart, kind: FollowUpKind): number {
  const { quantity, shipped, cancelled, returned } = part;
  if (!order.awaitsShipment) return kind === 'shipment' ? 0 : quantity - cancelled - returned;
  return kind === 'return' ? shipped - returned : quantity - shipped - cancelled;
}

export function viewOfOrder({ parts, ...order }: Order): object {
  const items = partsByLine(parts).map((line) => {
    const sum = (figure: Figure): number => line.reduce((total, part) => total + part[figure], 0);
    return {
      ...lineOf(line),
      shipped: sum('shipped'),
      cancelled: sum('cancelled'),
      returned: sum('returned'),
    };
  });
  return { ...order, items };
}
