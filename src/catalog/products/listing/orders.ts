import { z } from 'zod';
import { MAX_NAME_LENGTH, text } from '../../../platform/schemas.js';

/** Where a product stands in an order: by its key, if the order has one, then by its id. */
export interface Place {
  key?: number | string;
  id: number;
}

export interface Order {
  /** A column of both `product` and `product_category`, and indexed in both. */
  key?: 'price_key' | 'name_key';
  descending?: boolean;
}

export const ORDERS = {
  id: {},
  // Ids only ever rise, and unlike times they have no ties.
  newest: { descending: true },
  price: { key: 'price_key' },
  '-price': { key: 'price_key', descending: true },
  name: { key: 'name_key' },
} satisfies Record<string, Order>;

export type Sort = keyof typeof ORDERS;

const KEYS = { price_key: z.int(), name_key: text(MAX_NAME_LENGTH) };

/** A cursor names its order, since in any other it would skip products without a word. */
function cursorSchema(sort: string, { key }: Order): z.ZodType<Place> {
  const place = z.object({ sort: z.literal(sort), id: z.int() });
  return key ? place.extend({ key: KEYS[key] }) : place;
}

/** Made once: making a schema takes longer than the rest of a cached read. */
export const CURSORS = Object.fromEntries(
  Object.entries(ORDERS).map(([sort, order]) => [sort, cursorSchema(sort, order)]),
) as Record<Sort, z.ZodType<Place>>;

/** Agrees with the databases, which compare text by its UTF-8 bytes, not by UTF-16 units. */
export function comparePlaces({ descending }: Order, a: Place, b: Place): number {
  const byKey =
    typeof a.key === 'string'
      ? Buffer.compare(Buffer.from(a.key), Buffer.from(b.key as string))
      : Number(a.key ?? 0) - Number(b.key ?? 0);
  return (byKey || a.id - b.id) * (descending ? -1 : 1);
}
