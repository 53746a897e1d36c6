import { z } from 'zod';
import { checkedLines, onError } from '../../platform/http/lines.js';
import { id, MAX_NAME_LENGTH, name, text } from '../../platform/schemas.js';
import { MAX_QUANTITY, signedQuantity, sku } from '../item.js';
import { locationCode, locationPriority, MAX_LOCATIONS } from '../locations/location.js';
import { lineKey } from '../operations/request.js';
import type { OrderOptions } from '../reservation.js';

const MAX_ORDER_LINES = 100;
const MAX_COUNT_LINES = 5000;

export const reference = text(MAX_NAME_LENGTH).describe(
  'Your order or document number, for searches',
);
const ttlSeconds = z.int().min(1).max(86_400).describe('How long to hold the units, from now');

/** The length is checked first, so an overlong list is refused without a look at its lines. */
function lines<Line>(line: z.ZodType<Line>, max: number): z.ZodType<Line[]> {
  const error = `must have 1 to ${max} lines`;
  const refuseOverlong = (value: unknown, context: z.RefinementCtx): unknown => {
    if (Array.isArray(value) && value.length > max) context.addIssue(error);
    return value;
  };
  // Without `nonoptional`, the OpenAPI document would not list the field as required.
  return z.preprocess(refuseOverlong, z.array(line).min(1, error).max(max)).nonoptional();
}

/** Makes one line of those that differ only in their quantity. */
function addedUp<Field extends string, Line extends { sku: string } & Record<Field, number>>(
  list: z.ZodType<Line[]>,
  field: Field,
): z.ZodType<Line[]> {
  return list.transform((given, context) => {
    const totals = new Map<string, Line>();
    for (const line of given) {
      const before = totals.get(lineKey(line));
      totals.set(lineKey(line), before ? { ...line, [field]: before[field] + line[field] } : line);
    }
    const merged = [...totals.values()];
    if (merged.some((line) => Math.abs(line[field]) > MAX_QUANTITY)) {
      context.addIssue(`must add up to at most ${MAX_QUANTITY} for each SKU`);
    }
    return merged;
  });
}

const location = locationCode.optional().describe('`default`, unless given');
const counted = z.int().min(0).max(MAX_QUANTITY).optional();

const countLine = z
  .strictObject({
    sku,
    location,
    onHand: counted.describe('The unsold units'),
    onShelf: counted.describe('In place of `onHand`: all units there, the unshipped ones included'),
    expectedOnHand: signedQuantity
      .optional()
      .describe('Refuse the count unless this is on hand there now'),
  })
  .refine(({ onHand, onShelf }) => (onHand === undefined) !== (onShelf === undefined), {
    path: ['onHand'],
    error: 'give either onHand or onShelf',
  });

export const countSchema = z
  .strictObject({
    items: checkedLines(countLine, MAX_COUNT_LINES, lineKey),
    reference: reference.nullish(),
    onError: onError.optional(),
  })
  .transform(({ items: { valid, malformed }, ...count }, context) => {
    for (const { path, message } of count.onError === 'skip' ? [] : malformed) {
      context.addIssue({ code: 'custom', path, message });
    }
    return { ...count, items: [...valid.values()], malformed };
  });

const adjustmentLine = z.strictObject({
  sku,
  location,
  delta: signedQuantity.refine((delta) => delta !== 0, 'must not be 0'),
});

export const adjustmentSchema = z.strictObject({
  items: addedUp(lines(adjustmentLine, MAX_ORDER_LINES), 'delta'),
  reason: name.describe('Such as "delivery", "return" or "damaged"'),
  reference: reference.nullish(),
});

const orderLine = z.strictObject({
  sku,
  quantity: z.int().min(1).max(MAX_QUANTITY),
  flashSaleId: id.optional().describe('Buy at the price and on the terms of this sale'),
});

const customer = text(MAX_NAME_LENGTH)
  .min(1, 'must not be empty')
  .describe('Your own id for the buyer. Required if a sale limits each customer.');

const locationList = z
  .array(locationCode)
  .min(1)
  .max(MAX_LOCATIONS)
  .transform((codes) => [...new Set(codes)]);

export const deductionSchema = z.strictObject({
  items: addedUp(lines(orderLine, MAX_ORDER_LINES), 'quantity'),
  reference: reference.nullish(),
  customer: customer.nullish(),
  awaitsShipment: z
    .boolean()
    .optional()
    .describe('Count the sold units as `unshipped` until they are shipped or cancelled'),
  locations: locationList
    .optional()
    .describe('Where to take units from, in order. By default all locations, by priority.'),
  split: z.boolean().optional().describe('False refuses an order that no one location can fill'),
});

export const reservationSchema = deductionSchema.extend({ ttlSeconds: ttlSeconds.default(900) });

/** Those that are not at their defaults, so that only they enter the fingerprint. */
export function optionsOf(body: z.output<typeof deductionSchema>): OrderOptions | undefined {
  const { customer, awaitsShipment, locations, split = true } = body;
  if (!customer && !awaitsShipment && !locations && split) return undefined;
  return {
    ...(customer && { customer }),
    ...(awaitsShipment && { awaitsShipment }),
    ...(locations && { locations }),
    ...(!split && { split }),
  };
}

/** Drops fields that only answers have, so that what a GET returns can be sent back. */
function ignoring<T>(names: string[], schema: z.ZodType<T>): z.ZodType<T> {
  const drop = (value: unknown): unknown =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).filter(([name]) => !names.includes(name)))
      : value;
  return z.preprocess(drop, schema);
}

const ANSWERED_ON_LINE = [
  'unitPrice',
  'allocations',
  'onHand',
  'reserved',
  'available',
  'unshipped',
];
const ANSWERED_ON_RESERVATION = ['id', 'status', 'expiresAt', 'createdAt'];
const FIXED = 'Cannot be changed';
const heldLines = addedUp(
  lines(ignoring(ANSWERED_ON_LINE, orderLine), MAX_ORDER_LINES),
  'quantity',
);

export const editSchema = ignoring(
  ANSWERED_ON_RESERVATION,
  z.strictObject({
    items: heldLines.describe('All the lines that it is to have'),
    customer: customer.optional().describe('For a reservation that has none yet'),
    reference: reference.nullish().describe(FIXED),
    awaitsShipment: z.boolean().optional().describe(FIXED),
    locations: locationList.optional().describe(FIXED),
    split: z.boolean().optional().describe(FIXED),
  }),
);

/** Version 0.1.0 read no body here. So other fields are ignored, and so is a body with none, such as `[]`. */
export const confirmSchema = z.preprocess(
  (body) => (hasFields(body) ? body : {}),
  z.object({ items: heldLines.optional().describe('Sell only these, and release the rest') }),
);

export function hasFields(body: unknown): boolean {
  return typeof body === 'object' && Object.keys(body ?? {}).length > 0;
}

const followUpLine = orderLine.extend({
  flashSaleId: id.optional().describe('Only units that were bought in this sale'),
  location: locationCode.optional().describe('Only units that the order took from there'),
});

export const shipmentSchema = z.strictObject({
  items: addedUp(lines(followUpLine, MAX_ORDER_LINES), 'quantity'),
  reference: reference.nullish().describe("For the ledger. By default the order's."),
  reason: name.optional(),
});

export const cancellationSchema = shipmentSchema.extend({
  restock: z.boolean().default(true).describe('Whether the units go back on sale'),
});

export const transferSchema = z
  .strictObject({
    from: locationCode,
    to: locationCode,
    items: addedUp(lines(orderLine.omit({ flashSaleId: true }), MAX_ORDER_LINES), 'quantity'),
    reference: reference.nullish(),
    reason: name.optional(),
  })
  .refine(({ from, to }) => from !== to, { path: ['to'], error: 'must not be the same as from' });

export const locationSchema = z.strictObject({
  code: locationCode,
  name,
  priority: locationPriority
    .optional()
    .describe('A lower one is used first. By default it is last.'),
});

export const locationChangeSchema = locationSchema.partial();

export const extensionSchema = z.strictObject({ ttlSeconds });
