import { z } from 'zod';
import { id } from '../platform/schemas.js';

const product = z.object({ id, slug: z.string(), skus: z.array(z.string()) });
const category = z.object({ id });
const sale = z.object({ id });

/** What `data` holds, for each type of event. */
const DATA = {
  'product.created': product,
  'product.updated': product.extend({ changed: z.array(z.string()) }),
  'product.deleted': product,
  'category.created': category,
  'category.updated': category,
  'category.deleted': category,
  'catalog.reset': z.object({}),
  'stock.changed': z.object({
    sku: z.string(),
    onHand: z.int(),
    reserved: z.int(),
    available: z.int(),
  }),
  'reservation.expired': z.object({ id, reference: z.string().nullable() }),
  'flash_sale.started': sale,
  'flash_sale.sold_out': sale.extend({ sku: z.string() }),
  'flash_sale.ended': sale,
};

export type EventType = keyof typeof DATA;
export const EVENT_TYPES = Object.keys(DATA) as [EventType, ...EventType[]];
export const eventType = z.enum(EVENT_TYPES);

export const isOfCatalog = (type: EventType): boolean =>
  /^(product\.|category\.|catalog\.|flash_sale\.(started|ended))/.test(type);

export type NewEvent = {
  [Type in EventType]: { type: Type; data: z.output<(typeof DATA)[Type]> };
}[EventType];

/** The actor is the name of the token that made the change, or null if no request did. */
export type EventWithActor = NewEvent & { actor: string | null };

/** Describes an event in the OpenAPI document. */
export const eventAnswer = z
  .object({
    id: id.describe('Rises in the order of the feed'),
    type: eventType,
    createdAt: z.iso.datetime(),
    actor: z.string().nullable().describe('The name of the token that made the change'),
    data: z.union([...new Set(Object.values(DATA))]),
  })
  .meta({ id: 'Event' });
