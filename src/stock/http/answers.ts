import { z } from 'zod';
import { lineErrorSchema } from '../../platform/http/lines.js';
import { id } from '../../platform/schemas.js';
import { RESERVATION_STATUSES } from '../reservation.js';
import { MOVEMENT_TYPES } from '../store/ledger.js';

// These describe the answers in the OpenAPI document.

export const levelAnswer = z
  .object({
    sku: z.string(),
    onHand: z.int().describe('Unsold units, reserved ones included'),
    reserved: z.int(),
    available: z.int().describe('onHand − reserved'),
  })
  .meta({ id: 'StockLevel' });

/** Each line as it was asked for, with its SKU's quantities right after the operation. */
function receiptOf(line: z.ZodRawShape): z.ZodObject {
  return z.object({ id, items: z.array(z.object({ ...line, ...levelAnswer.shape })) });
}

export const countAnswer = receiptOf({ expectedOnHand: z.int().optional() }).extend({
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
};
const orderOptions = { customer: z.string().optional() };

export const deductionAnswer = receiptOf(orderLine).extend(orderOptions);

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
    onHandDelta: z.int(),
    reservedDelta: z.int(),
    reason: z.string().nullable(),
    reference: z.string().nullable(),
    actor: z.string().nullable().describe('The name of the token that made it'),
    flashSaleId: id.nullable(),
    operationId: id.nullable().describe('Null for the quantity that a SKU was created with'),
    createdAt: z.iso.datetime(),
  })
  .meta({ id: 'StockMovement' });

export const availabilityAnswer = z.record(z.string(), z.boolean());
