import { z } from 'zod';
import { MAX_QUANTITY } from '../../../stock/index.js';
import {
  imageSchema,
  MAX_LIST_LENGTH,
  MAX_OPTIONS,
  MAX_VARIANTS,
  productFields,
  variantFields,
} from '../../../catalog/products/product.schemas.js';
import type { Row } from '../../reading/row.js';
import type { Findings } from '../findings.js';

// The cells that every kind of product file reads alike.

const quantity = z.int().min(-MAX_QUANTITY).max(MAX_QUANTITY);

/** A product's cells are read with no pause, so a list in one must be short. */
const MAX_CELL_VALUES = 1000;

/** What a spreadsheet leaves of a long code that it took for a number. */
const ROUNDED = /^\d([.,]\d+)?E\+\d+$/i;
const GROUPED = /^\d{1,3}(?:[,. ]\d{3}){2,}$/;
const LOST_DIGITS = 'lost its digits in a spreadsheet';

/** Checked before a product's rows are read, which is done with no pause. */
export function hasTooManyRows(rows: Row<'name'>[], findings: Findings): boolean {
  if (rows.length <= MAX_VARIANTS + MAX_LIST_LENGTH) return false;
  findings.error(rows[0]!.line, `A product may have ${MAX_VARIANTS} variants at most.`);
  return true;
}

/** `undefined` without the column, null for a blank cell, else the checked value. */
export function optional<Field extends string, T>(
  row: Row<Field>,
  field: Field,
  schema: z.ZodType<T>,
  value = row.text(field),
): T | null | undefined {
  if (!row.has(field)) return undefined;
  return value ? row.check(field, schema, value) : null;
}

export function skuIn(row: Row<'sku'>): string {
  const sku = row.code('sku');
  if (ROUNDED.test(sku)) row.error('sku', `${LOST_DIGITS}. Format the column as text`);
  return optional(row, 'sku', variantFields.sku, sku) ?? '';
}

export function barcodeIn(row: Row<'barcode'>): string | null | undefined {
  // Shopify may list several, each with its type: `ean:4006381333931; upc:036000291452`.
  const barcode = row.code('barcode').replace(/^(ean|upc|isbn|gtin|asin):\s*|;.*/gi, '');
  if (ROUNDED.test(barcode)) return row.warn('barcode', `${LOST_DIGITS}, and is ignored`);
  const digits = GROUPED.test(barcode) ? barcode.replace(/\D/g, '') : barcode;
  return optional(row, 'barcode', variantFields.barcode, digits);
}

export function quantityIn(row: Row<'quantity'>): number | undefined {
  return row.integer('quantity', quantity);
}

export function tagsIn(row: Row<'tags'>, tags: string[]): string[] | undefined {
  return row.has('tags') ? row.check('tags', productFields.tags, tags) : undefined;
}

export function imagesIn<Field extends string>(
  row: Row<Field>,
  field: Field,
  urls: string[],
  alt = '',
): z.output<typeof imageSchema>[] {
  return urls.flatMap((url) => row.check(field, imageSchema, { url, alt: alt || null }) ?? []);
}

/** Leaves out a pair with no value. `field` takes the blame for a bad one. */
export function optionsIn<Field extends string>(
  row: Row<Field>,
  field: Field,
  pairs: [name: string, value: string][],
): Record<string, string> {
  const given = pairs.filter(([, value]) => value);
  if (given.length === 0) return {};
  const options = Object.fromEntries(given);
  if (Object.hasOwn(options, '')) row.error(field, 'or a later option has a value but no name');
  else if (Object.keys(options).length < given.length)
    row.error(field, 'or a later option repeats a name');
  else return row.check(field, variantFields.options, options) ?? {};
  return {};
}

/** The distinct values in a cell that lists several. */
export function listIn<Field extends string>(
  row: Row<Field>,
  field: Field,
  separator: string | RegExp,
): string[] {
  const items = row.text(field).split(separator, MAX_CELL_VALUES + 1);
  if (items.length > MAX_CELL_VALUES) {
    row.error(field, `lists more than ${MAX_CELL_VALUES} values`);
    return [];
  }
  return [...new Set(items.map((item) => item.trim()).filter(Boolean))];
}

const OPTION_NUMBERS = Array.from({ length: MAX_OPTIONS }, (_, index) => index + 1);

export type OptionField = `optionName${number}` | `optionValue${number}`;

export function optionColumns(
  headings: (n: number) => [name: string, value: string],
): Record<OptionField, string[]> {
  return Object.fromEntries(
    OPTION_NUMBERS.flatMap((n) => [
      [`optionName${n}`, [headings(n)[0]]],
      [`optionValue${n}`, [headings(n)[1]]],
    ]),
  );
}

/** The pairs of option columns that a table has. */
export function optionFields(row: Row<OptionField>): [name: OptionField, value: OptionField][] {
  return OPTION_NUMBERS.filter((n) => row.has(`optionValue${n}`)).map((n) => [
    `optionName${n}`,
    `optionValue${n}`,
  ]);
}
