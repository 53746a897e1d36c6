import { z } from 'zod';
import { variantFields } from '../catalog/products/product.schemas.js';
import { checkedLines } from '../platform/http/lines.js';
import { pageQuery } from '../platform/pagination.js';
import { id, name } from '../platform/schemas.js';
import { MAX_QUANTITY } from '../stock/index.js';

/** Of one sale, and of the sales on one page. */
export const MAX_ITEMS = 5000;

const status = z.enum(['scheduled', 'running', 'ended']).describe("By the database's clock");
export type SaleStatus = z.output<typeof status>;

const publicItem = z.object({
  sku: z.string(),
  productId: id,
  price: z.string(),
  currency: z.string(),
  quota: z.int().nullable(),
  perCustomer: z.int().nullable(),
  soldOut: z.boolean().describe('The quota is used up, or there is no stock'),
});

export const publicSaleSchema = z
  .object({
    id,
    name: z.string(),
    status,
    startsAt: z.iso.datetime(),
    endsAt: z.iso.datetime(),
    exclusive: z.boolean(),
    items: z.array(publicItem),
  })
  .meta({ id: 'FlashSale' });
export type PublicSale = z.output<typeof publicSaleSchema>;

const adminItem = publicItem.extend({
  productId: id.nullable().describe('Null if no product has the SKU any longer'),
  held: z.int(),
  sold: z.int(),
  remaining: z.int().nullable().describe('Of the quota, or null if there is none'),
});

export const adminSaleSchema = publicSaleSchema
  .extend({ items: z.array(adminItem) })
  .meta({ id: 'AdminFlashSale' });
export type AdminSale = z.output<typeof adminSaleSchema>;

const TIME_RULE = 'must be "now", or a time with its zone such as "2030-11-29T09:00:00Z"';
/** Outside these years, an answer would not be a time that this schema takes back. */
const isInRange = (time: string): boolean =>
  time === 'now' || (Date.parse(time) >= 0 && Date.parse(time) < Date.UTC(10_000, 0));
const time = z
  .union([z.iso.datetime({ offset: true, error: TIME_RULE }), z.literal('now')], TIME_RULE)
  .refine(isInRange, 'must be in the years 1970 to 9999');

const units = z.int().min(1).max(MAX_QUANTITY).nullish();
/** The service's own fields, so that a sale can be sent back as it was read. */
const ignored = z.unknown().readonly().optional();

const saleLine = z.strictObject({
  sku: variantFields.sku,
  price: variantFields.price,
  quota: units.describe('The most units that sell at this price. Null for no quota.'),
  perCustomer: units.describe('The most that one customer may have. Null for no limit.'),
  productId: ignored,
  currency: ignored,
  soldOut: ignored,
  held: ignored,
  sold: ignored,
  remaining: ignored,
});
const changedLine = saleLine.partial({ price: true });
export type SaleLine = z.output<typeof changedLine>;

export const newSaleSchema = z.strictObject({
  name,
  startsAt: time,
  endsAt: time,
  exclusive: z.boolean().optional().describe('From now to its end, its SKUs sell only through it'),
  items: checkedLines<SaleLine>(saleLine, MAX_ITEMS),
});
export type NewSale = z.output<typeof newSaleSchema>;

export const saleChangesSchema = newSaleSchema
  .extend({ items: checkedLines(changedLine, MAX_ITEMS), id: ignored, status: ignored })
  .partial();
export type SaleChanges = Partial<NewSale>;

export const salesQuery = z.strictObject({
  ...pageQuery.shape,
  status: status.exclude(['ended']).optional(),
});
export const adminSalesQuery = salesQuery.extend({ status: status.optional() });
export type SalesQuery = z.output<typeof adminSalesQuery>;
