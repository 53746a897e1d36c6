import type { z } from 'zod';
import { name as nameSchema } from '../../../../platform/schemas.js';
import { signedQuantity } from '../../../../stock/index.js';
import { MAX_DEPTH } from '../../../../catalog/categories/tree-rules.js';
import { imageSchema, MAX_NAMES } from '../../../../catalog/products/product.schemas.js';
import { productFields, variantFields } from '../../../../catalog/products/product.schemas.js';
import { ROUNDED } from '../../../reading/numbers.js';
import type { Row } from '../../../reading/row.js';
import type { Numbered } from './layouts.js';

// The cells that every kind of product file reads alike.

/** A product's cells are read with no pause, so a list in one must be short. */
const MAX_CELL_VALUES = 1000;

const GROUPED = /^\d{1,3}(?:[,. ]\d{3}){2,}$/;
const LOST_DIGITS = 'lost its digits in a spreadsheet';

export function isBlank<Field extends string>(row: Row<Field>, field: Field): boolean {
  return !row.raw(field) && !row.isExact(field);
}

/** `undefined` without the column, null for a blank cell, else the checked value. */
export function optional<Field extends string, T>(
  row: Row<Field>,
  field: Field,
  schema: z.ZodType<T>,
  value = row.text(field),
): T | null | undefined {
  if (!row.has(field)) return undefined;
  return value || row.isExact(field) ? row.check(field, schema, value) : null;
}

/** A SKU or an id. Without its digits it could be another's. */
function keyIn<Field extends string, T>(
  row: Row<Field>,
  field: Field,
  schema: z.ZodType<T>,
): T | null | undefined {
  const key = row.code(field);
  if (ROUNDED.test(key) && !row.isExact(field)) {
    row.error(field, `${LOST_DIGITS}. Format the column as text`);
  }
  return optional(row, field, schema, key);
}

export const skuIn = (row: Row<'sku'>): string => keyIn(row, 'sku', variantFields.sku) ?? '';

export function externalIdIn<Field extends string>(
  row: Row<Field>,
  field: Field,
): string | null | undefined {
  return keyIn(row, field, productFields.externalId);
}

export function barcodeIn(row: Row<'barcode'>): string | null | undefined {
  if (!row.raw('barcode') || row.isExact('barcode')) {
    return optional(row, 'barcode', variantFields.barcode);
  }
  // Shopify may list several, each with its type: `ean:4006381333931; upc:036000291452`.
  const barcode = row.code('barcode').replace(/^(ean|upc|isbn|gtin|asin):\s*|;.*/gi, '');
  if (ROUNDED.test(barcode)) return row.warn('barcode', `${LOST_DIGITS}, and is ignored`);
  const digits = GROUPED.test(barcode) ? barcode.replace(/\D/g, '') : barcode;
  return optional(row, 'barcode', variantFields.barcode, digits);
}

export function quantityIn(row: Row<'quantity'>): number | undefined {
  return row.integer('quantity', signedQuantity);
}

export function tagsIn(row: Row<'tags'>, tags: string[]): string[] | undefined {
  return row.has('tags') ? row.check('tags', productFields.tags, [...new Set(tags)]) : undefined;
}

export function imageIn<Field extends string>(
  row: Row<Field>,
  field: Field,
  url: string,
  alt: string | null = null,
): z.output<typeof imageSchema>[] {
  const image = row.check(field, imageSchema, { url, alt });
  return image ? [image] : [];
}

/** Attributes or metadata. Other programs' files have free text under these headings. */
export function objectIn<Field extends string, Value>(
  row: Row<Field>,
  field: Field,
  schema: z.ZodType<Record<string, Value> | undefined>,
): Record<string, Value> | undefined {
  if (!row.has(field)) return undefined;
  const cell = row.raw(field);
  if (!cell) return {};
  if (cell.startsWith('{')) return row.json(field, schema);
  return row.warn(field, 'is not a JSON object, and is ignored');
}

/** `field` takes the blame for a bad pair. */
export function optionsIn<Field extends string>(
  row: Row<Field>,
  field: Field,
  pairs: [name: string, value: string][],
): Record<string, string> {
  if (pairs.length === 0) return {};
  const options = Object.fromEntries(pairs);
  if (Object.hasOwn(options, '')) {
    row.error(field, 'or a later option has a value but no name');
  } else if (Object.keys(options).length < pairs.length) {
    row.error(field, 'or a later option repeats a name');
  } else {
    return row.check(field, variantFields.options, options) ?? {};
  }
  return {};
}

/** The distinct values in a cell that lists several. */
export function listIn<Field extends string>(
  row: Row<Field>,
  field: Field,
  separator: string | RegExp,
): string[] {
  const cell = row.text(field);
  if (!cell) return [];
  const items = cell.split(separator, MAX_CELL_VALUES + 1);
  if (items.length > MAX_CELL_VALUES) {
    row.error(field, `lists more than ${MAX_CELL_VALUES} values`);
    return [];
  }
  return [...new Set(items.map((item) => item.trim()).filter(Boolean))];
}

export const namesOnPath = (path: string): string[] =>
  path.split('>', MAX_DEPTH + 1).map((name) => name.trim());

/** Those of the paths that a category can have. */
export function checkedPaths<Field extends string>(
  row: Row<Field>,
  field: Field,
  paths: string[][],
): string[][] {
  return paths.filter((names) => {
    if (names.length > MAX_DEPTH) return row.error(field, `is deeper than ${MAX_DEPTH} levels`);
    const fault = names.map((name) => nameSchema.safeParse(name).error).find(Boolean);
    return fault ? row.error(field, `has a name that ${fault.issues[0]!.message}`) : true;
  });
}

/** The numbers of the options, or attributes, that a table has columns for. */
export function optionNumbers(row: Row<Numbered<'optionValue'>>): number[] {
  const all = Array.from({ length: MAX_NAMES }, (_, at) => at + 1);
  return all.filter((n) => row.has(`optionValue${n}`));
}
