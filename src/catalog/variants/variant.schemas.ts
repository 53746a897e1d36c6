import { z } from 'zod';
import { checkedLines, lineErrorSchema, onError } from '../../platform/http/lines.js';
import { variantFields } from '../products/product.schemas.js';

const MAX_LINES = 5000;

const { sku, price, compareAtPrice, barcode, weightGrams, inventoryPolicy } = variantFields;

/** Without the defaults of a whole variant: what a line leaves out stays as it is. */
const variantLine = z.strictObject({
  sku,
  price: price.optional(),
  compareAtPrice: compareAtPrice.unwrap().optional(),
  barcode: barcode.unwrap().optional(),
  weightGrams,
  inventoryPolicy: inventoryPolicy.unwrap().optional(),
});
export type VariantLine = z.output<typeof variantLine>;

export const variantEditsSchema = z.strictObject({
  items: checkedLines(variantLine, MAX_LINES),
  onError: onError.default('fail'),
});
export type VariantEdits = z.output<typeof variantEditsSchema>;

export const variantReportSchema = z.object({
  updated: z.int().describe('How many lines changed their variant'),
  unchanged: z.int().describe('How many asked for what was there'),
  errors: z.array(lineErrorSchema).describe('The lines that were skipped'),
});
export type VariantReport = z.output<typeof variantReportSchema>;
