import { z } from 'zod';
import { lineErrorSchema } from '../../platform/http/lines.js';
import { id } from '../../platform/schemas.js';
import { RESERVATION_STATUSES } from '../reservation.js';
import { MOVEMENT_TYPES } from '../store/ledger.js';

// These describe the answers in the OpenAPI document.

const quantities = {
  onHand: z.int().describe('Unsold units, reserved ones included'),
  reserved: z.int(),
  available: z.int().describe('onHand − reserved'),
  unshipped: z.int().describe('Sold units that await their shipment'),
};

export const levelAnswer = z
  .object({
    sku: z.string(),
    location: z.string().optional().describe('If the request named one'),
    ...quantities,
  })
  .meta({ id: 'StockLevel' });

export const itemAnswer = z.object({
  sku: z.string(),
  ...quantities,
  locations: z.array(z.object({ location: z.string(), ...quantities })),
});

export const locationAnswer = z
  .object({ code: z.string(), name: z.string(), priority: z.int() })
  .meta({ id: 'Location' });

/** Each line as it was asked for, with its SKU's totals right after the operation. */
function receiptOf(line: z.ZodRawShape): z.ZodObject {
  return z.object({ id, items: z.array(z.object({ ...line, ...levelAnswer.shape })) });
}

export const countAnswer = receiptOf({
  onShelf: z.int().optional(),
  expectedOnHand: z.int().optional(),
}).extend({
  errors: z
    .array(lineErrorSchema)
    .optional()
    .describe('With `onError`: the lines that were skipped'),
});
export const adjustmentAnswer = receiptOf({ delta: z.int() });

const orderLine = {
  quantity: z.int(),
  flashSaleId: id.optional(),
  unitPrice: z.string().optional().describe("With `flashSaleId`: the sale's price"),
  allocations: z
    .array(z.object({ location: z.string(), quantity: z.int() }))
    .describe('Empty for an untracked SKU'),
};
const orderOptions = {
  customer: z.string().optional(),
  awaitsShipment: z.boolean().optional(),
  locations: z.array(z.string()).optional(),
  split: z.boolean().optional(),
};

export const deductionAnswer = receiptOf(orderLine).extend({
  reference: z.string().nullable(),
  ...orderOptions,
});
export const followUpAnswer = receiptOf(orderLine).extend({ orderId: id });
export const transferAnswer = receiptOf({ quantity: z.int() }).extend({
  from: z.string(),
  to: z.string(),
});

export const orderAnswer = z
  .object({
    id,
    reference: z.string().nullable(),
    customer: z.string().nullable(),
    awaitsShipment: z.boolean(),
    items: z.array(
      z.object({
        sku: z.string(),
        ...orderLine,
        shipped: z.int(),
        cancelled: z.int(),
        returned: z.int(),
      }),
    ),
  })
  .meta({ id: 'Order' });

export const reservationAnswer = z
  .object({
    id,
    status: z.enum(RESERVATION_STATUSES),
    items: z.array(z.object({ sku: z.string(), ...orderLine })),
    reference: z.string().nullable(),
    expiresAt: z.iso.datetime(),
    createdAt: z.iso.datetime(),
    ...orderOptions,
  })
  .meta({ id: 'Reservation' });

export const newReservationAnswer = reservationAnswer.extend(deductionAnswer.shape);

export const movementAnswer = z
  .object({
    id,
    sku: z.string(),
    type: z.enum(MOVEMENT_TYPES),
    location: z.string(),
    onHandDelta: z.int(),
    reservedDelta: z.int(),
    unshippedDelta: z.int(),
    reason: z.string().nullable(),
    reference: z.string().nullable(),
    actor: z.string().nullable().describe('The name of the token that made it'),
    flashSaleId: id.nullable(),
    operationId: id.nullable().describe('Null unless a stock route made it'),
    createdAt: z.iso.datetime(),
  })
  .meta({ id: 'StockMovement' });

export const availabilityAnswer = z.record(
  z.string(),
  z.union([
    z.boolean(),
    z.object({
      inStock: z.boolean(),
      left: z.int().nullable().describe('Null above `LOW_STOCK_THRESHOLD`'),
    }),
  ]),
);
