import type { EventType, EventWithActor } from '../event.js';

export type DatedEvent = EventWithActor & { createdAt: number };

/** An event as it is stored. Every sale writes a level, so that has a short form of its own. */
export type Packed =
  | [actor: string | null, sku: string, onHand: number, reserved: number]
  | [actor: string | null, type: EventType, data: object];

export function pack({ type, data, actor }: EventWithActor): Packed {
  if (type === 'stock.changed') return [actor, data.sku, data.onHand, data.reserved];
  return [actor, type, data];
}

export function unpack(packed: Packed, createdAt: number): DatedEvent {
  if (packed.length === 3) {
    const [actor, type, data] = packed;
    return { type, data, actor, createdAt } as DatedEvent;
  }
  const [actor, sku, onHand, reserved] = packed;
  const data = { sku, onHand, reserved, available: onHand - reserved };
  return { type: 'stock.changed', data, actor, createdAt };
}
