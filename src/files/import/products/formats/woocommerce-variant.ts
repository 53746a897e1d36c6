import { readMoments } from '../../../reading/dates.js';
import { YES_OR_NO } from '../../../reading/row.js';
import type { FileVariant } from '../file-product.js';
import * as cells from './cells.js';
import type { WooField } from './layouts.js';
import { priceIn, signsIn, type PriceFormat } from './prices.js';
import { weightIn } from './weights.js';
import { optionsOf } from './woocommerce-attributes.js';
import { idIn, typeOf, valuesIn, type WooRow } from './woocommerce-cells.js';

export interface WooContext {
  /** Of the attributes that the file has columns for. */
  numbers: number[];
  format: PriceFormat;
}

const BACKORDERS = { ...YES_OR_NO, notify: true };
const IN_STOCK = { ...YES_OR_NO, backorder: true };

/** A simple product's row, or a variation's with that of its parent if the file has it. */
export function wooVariant(row: WooRow, context: WooContext, parent?: WooRow): FileVariant {
  const { numbers, format } = context;
  const isVariation = typeOf(row) === 'variation';
  const noOptions = numbers.length > 0 ? {} : undefined;
  const identity = {
    line: row.line,
    sku: cells.skuIn(row),
    externalId: idIn(row),
    options: isVariation ? optionsOf(row, numbers) : noOptions,
  };
  // A draft's variations are -1. One that is switched off is 0.
  if (isVariation && ['0', 'false'].includes(row.keyword('published'))) {
    return { ...identity, notForSale: 'marks the variation as disabled' };
  }
  // A price list, which has no types, may give a sale price alone.
  if (row.has('price') && !row.code('price') && (row.has('type') || !row.code('salePrice'))) {
    return { ...identity, notForSale: 'has no regular price' };
  }
  const weight = weightIn(row);
  const forSale = {
    regularPrice: row.code('price') ? (priceIn(row, 'price', format) ?? '0') : undefined,
    salePrice: row.has('salePrice') ? (salePriceOf(row, format) ?? null) : undefined,
    currencySigns: signsIn(row, format),
    barcode: cells.barcodeIn(row),
    image: isVariation ? imageOf(row) : undefined,
    // A variation without a weight has its parent's.
    weightGrams: weight === null && isVariation ? parent && weightIn(parent) : weight,
    updatesOnly: !row.has('name') || undefined,
  };
  return Object.assign(identity, forSale, stockOf(row, parent));
}

function imageOf(row: WooRow): string | null | undefined {
  if (!row.has('images')) return undefined;
  const [url] = valuesIn(row, 'images');
  return url ? cells.imageIn(row, 'images', url)[0]?.url : null;
}

/** A sale counts if it is on at the time of the import. */
function salePriceOf(row: WooRow, format: PriceFormat): string | undefined {
  const sale = priceIn(row, 'salePrice', format);
  if (sale === undefined) return undefined;
  const [started, ended] = [isPast(row, 'saleStarts', 0), isPast(row, 'saleEnds', 24)];
  if (started === false || ended) {
    return row.warn('salePrice', 'is for other dates, so the regular price is used');
  }
  if (ended === false) {
    row.warn('saleEnds', 'is not kept: the sale price stays until it is changed');
  }
  return sale;
}

/** A spreadsheet may have rewritten the date. Two readings matter only if they disagree. */
function isPast(row: WooRow, field: WooField, defaultHour: number): boolean | undefined {
  if (!row.code(field)) return undefined;
  const answers = new Set(readMoments(row.code(field), defaultHour).map((at) => at <= Date.now()));
  if (answers.size === 1) return answers.has(true);
  return row.error(
    field,
    `is ${answers.size > 0 ? 'ambiguous' : 'not a date'}. Write it as 2030-12-31`,
  );
}

function stockOf(row: WooRow, parent?: WooRow): Partial<FileVariant> {
  const cell = row.code('quantity').toLowerCase();
  const isShared = cell === 'parent' || (!cell && Boolean(parent?.code('quantity')));
  const backorders = (isShared && parent ? parent : row).choice('backorders', BACKORDERS);
  if (isShared) {
    // Giving each variation the whole of it would sell the same units several times.
    row.warn('quantity', 'is shared with other variations, so a new SKU starts at 0');
    return { tracked: true, backorders };
  }
  if (cell) return { tracked: true, backorders, quantity: cells.quantityIn(row) };
  const isInStock = row.choice('inStock', IN_STOCK);
  if (isInStock === false) {
    const outcome = 'a new one starts at 0, and one that has units still sells them';
    row.warn('inStock', `comes with no quantity, so the SKU is tracked: ${outcome}`);
    return { tracked: true, backorders: false };
  }
  // In an export, which has types, blank stock is not counted. In a typed list it is left out.
  return row.has('quantity') && row.has('type') ? { tracked: false } : { backorders, isInStock };
}
