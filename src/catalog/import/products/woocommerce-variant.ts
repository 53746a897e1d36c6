import { YES_OR_NO, type Row } from '../files/row.js';
import * as cells from './cells.js';
import type { FileVariant } from './file-product.js';
import type { WooField } from './layouts.js';
import { priceIn } from './prices.js';

export type WooRow = Row<WooField>;

const BACKORDERS = { ...YES_OR_NO, notify: true };
const IN_STOCK = { ...YES_OR_NO, backorder: true };
const DATE = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d?:\d\d(?::\d\d)?))?$/;

/** WooCommerce joins values with commas, writes a comma inside one as `\,`, and `&` as in HTML. */
export function valuesIn(row: WooRow, field: WooField): string[] {
  return cells
    .listIn(row.text(field), /(?<!\\),/)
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
  const image = parent && cells.imagesIn(row, 'images', valuesIn(row, 'images'))[0]?.url;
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
  const starts = timeIn(row, 'saleStarts', '00:00');
  const ends = timeIn(row, 'saleEnds', '23:59:59');
  if (Date.now() < (starts ?? 0) || Date.now() > (ends ?? Infinity)) {
    return row.warn('salePrice', 'is for other dates, so the regular price is used');
  }
  if (ends) row.warn('saleEnds', 'is not kept: the sale price stays until it is changed');
  return sale;
}

function timeIn(row: WooRow, field: WooField, defaultTime: string): number | undefined {
  if (!row.code(field)) return undefined;
  const [, date, time = defaultTime] = DATE.exec(row.code(field)) ?? [];
  const moment = date && Date.parse(`${date}T${time.replace(/^\d:/, '0$&')}Z`);
  return moment || row.error(field, 'is not a date such as 2030-12-31');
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
