import { readMoments } from '../../reading/dates.js';
import { YES_OR_NO, type Row } from '../../reading/row.js';
import * as cells from './cells.js';
import type { FileVariant } from './file-product.js';
import type { WooField } from './layouts.js';
import { priceIn } from './prices.js';

export type WooRow = Row<WooField>;

const BACKORDERS = { ...YES_OR_NO, notify: true };
const IN_STOCK = { ...YES_OR_NO, backorder: true };

/** WooCommerce joins values with commas, writes a comma inside one as `\,`, and `&` as in HTML. */
export function valuesIn(row: WooRow, field: WooField): string[] {
  return cells
    .listIn(row, field, /(?<!\\),/)
    .map((value) => value.replaceAll('\\,', ',').replaceAll('&amp;', '&'));
}

/** A simple product's row, or a variation's with that of its parent. None if it is not for sale. */
export function wooVariant(
  row: WooRow,
  parent: WooRow | undefined,
  optionFields: [WooField, WooField][],
  currency: string,
): FileVariant | undefined {
  if (!row.code('price')) return row.warn('price', 'is blank, so the row is skipped');
  const regular = priceIn(row, 'price', currency) ?? '0';
  const sale = salePriceOf(row, regular, currency);
  // No value means "any". Several describe a simple product, and are nothing to choose from.
  const pairs = optionFields.map(([name, value]): [string, string] => {
    const values = valuesIn(row, value);
    return [row.text(name), values.length === 1 ? values[0]! : ''];
  });
  const image =
    parent && cells.imagesIn(row, 'images', valuesIn(row, 'images').slice(0, 1))[0]?.url;
  return {
    line: row.line,
    sku: cells.skuIn(row),
    price: sale ?? regular,
    compareAtPrice: sale === undefined ? null : regular,
    barcode: cells.barcodeIn(row),
    image: parent && row.has('images') ? (image ?? null) : undefined,
    options: pairs.length > 0 ? cells.optionsIn(row, 'optionValue1', pairs) : undefined,
    ...stockOf(row, parent),
  };
}

/** The catalog has no schedules, so a sale counts if it is on at the time of the import. */
function salePriceOf(row: WooRow, regular: string, currency: string): string | undefined {
  const sale = priceIn(row, 'salePrice', currency);
  if (sale === undefined) return undefined;
  if (Number(sale) >= Number(regular)) {
    return row.warn('salePrice', 'is not below the regular price, and is ignored');
  }
  const [started, ended] = [isPast(row, 'saleStarts', 0), isPast(row, 'saleEnds', 24)];
  if (started === false || ended) {
    return row.warn('salePrice', 'is for other dates, so the regular price is used');
  }
  if (ended === false)
    row.warn('saleEnds', 'is not kept: the sale price stays until it is changed');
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

function stockOf(row: WooRow, parent?: WooRow): Pick<FileVariant, 'inventoryPolicy' | 'quantity'> {
  const cell = row.code('quantity').toLowerCase();
  const isShared = cell === 'parent' || (!cell && Boolean(parent?.code('quantity')));
  if (cell || isShared) {
    const backorders = (isShared && parent ? parent : row).choice('backorders', BACKORDERS);
    const inventoryPolicy = backorders ? 'continue' : 'deny';
    if (!isShared) return { inventoryPolicy, quantity: cells.quantityIn(row) };
    // Giving each variation the whole of it would sell the same units several times.
    row.warn('quantity', 'is shared with other variations, so a new SKU starts at 0');
    return { inventoryPolicy };
  }
  if (row.choice('inStock', IN_STOCK) === false) {
    row.warn('inStock', 'comes with no quantity, so the SKU is tracked, and a new one starts at 0');
    return { inventoryPolicy: 'deny' };
  }
  return { inventoryPolicy: row.has('quantity') ? 'untracked' : undefined };
}
