import { z } from 'zod';
import { checkedLines, onError } from '../../platform/http/lines.js';
import { pageQuery } from '../../platform/pagination.js';
import { id, MAX_NAME_LENGTH, name, repeatable, text } from '../../platform/schemas.js';
import { MAX_QUANTITY, sku } from '../item.js';
import { lineKey } from '../operations/operation.js';
import { RESERVATION_STATUSES, type OrderOptions } from '../reservation.js';

const MAX_ORDER_LINES = 100;
const MAX_COUNT_LINES = 5000;
const MAX_NAMED_SKUS = 200;
const PAGE_SIZE = pageQuery.parse({}).limit;

const signed = z.int().min(-MAX_QUANTITY).max(MAX_QUANTITY);
const reference = text(MAX_NAME_LENGTH).describe('Your order or document number, for searches');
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

const countLine = z.strictObject({
  sku,
  onHand: z.int().min(0).max(MAX_QUANTITY),
  expectedOnHand: signed.optional().describe('Refuse the count unless this is on hand now'),
});

export const countSchema = z
  .strictObject({
    items: checkedLines(countLine, MAX_COUNT_LINES),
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
  delta: signed.refine((delta) => delta !== 0, 'must not be 0'),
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

export const deductionSchema = z.strictObject({
  items: addedUp(lines(orderLine, MAX_ORDER_LINES), 'quantity'),
  reference: reference.nullish(),
  customer: customer.nullish(),
});

export const reservationSchema = deductionSchema.extend({ ttlSeconds: ttlSeconds.default(900) });

/** Undefined if all are at their defaults, which keeps them out of the fingerprint. */
export function optionsOf({
  customer,
}: z.output<typeof deductionSchema>): OrderOptions | undefined {
  return customer ? { customer } : undefined;
}

export const extensionSchema = z.strictObject({ ttlSeconds });

const namedSkus = repeatable(sku, MAX_NAMED_SKUS);

export const availabilityQuery = z.object({ sku: namedSkus });

/** Named SKUs come in one page, unless the caller sets a limit. */
export const levelsQuery = pageQuery
  .extend({ sku: namedSkus.optional(), limit: pageQuery.shape.limit.unwrap().optional() })
  .transform((query) => ({ ...query, limit: query.limit ?? query.sku?.length ?? PAGE_SIZE }));

export const movementsQuery = pageQuery.extend({
  sku: sku.optional(),
  reference: reference.optional(),
});

export const reservationsQuery = movementsQuery.extend({
  status: z.enum(RESERVATION_STATUSES).optional(),
});
