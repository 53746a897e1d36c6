import { currencyDigits } from '../../../../catalog/products/money.js';
import { readNumber, type Convention } from '../../../reading/numbers.js';
import type { Row } from '../../../reading/row.js';
import { splitSign } from '../currency-signs.js';
import type { ProductTable } from './product-table.js';

/** By the currency's digits. With two, `1,250` and `1.250` could be either, and are refused. */
const CONVENTIONS: Record<number, Convention> = {
  0: { ',': 'thousands' },
  3: { '.': 'decimal' },
};

/** Such as a net price of 8.264. With a last digit of 0 there would be nothing to round. */
const THREE_DECIMALS = /[.,]\d\d[1-9]$/;

const PRICE_FIELDS = ['price', 'salePrice', 'compareAtPrice'];

export interface PriceFormat {
  currency: string;
  /** The file names the currency. Otherwise it is the shop's, and the product may have another. */
  isNamed?: boolean;
  /** How to read three digits after a mark, if the caller expects prices with many decimals. */
  unrounded?: Convention;
}

/** A file with commas between its cells has decimal points. */
export function priceFormat(
  table: Pick<ProductTable<string>, 'currency' | 'roundPrices' | 'header'>,
  named?: string,
): PriceFormat {
  const hasPoints = table.roundPrices && table.header.delimiter === ',';
  return {
    currency: named ?? table.currency,
    isNamed: named !== undefined,
    unrounded: hasPoints ? { '.': 'decimal' } : undefined,
  };
}

/** Reads a price as a plain decimal. A currency's sign or code may stand beside it. */
export function priceIn<Field extends string>(
  row: Row<Field>,
  field: Field,
  { currency, unrounded }: PriceFormat,
): string | undefined {
  const cell = row.code(field);
  if (!cell) return undefined;
  const { amount } = splitSign(cell, currency);
  const usual = CONVENTIONS[currencyDigits(currency)] ?? {};
  const isUnrounded = unrounded && THREE_DECIMALS.test(amount);
  const reading = readNumber(amount, isUnrounded ? { ...unrounded, ...usual } : usual);
  return 'plain' in reading ? reading.plain : row.error(field, reading.fault);
}

/** Those beside a row's prices, or in a heading such as `Price (€)`. The product's currency judges them. */
export function signsIn(
  row: Row<string>,
  { currency, isNamed }: PriceFormat,
): string[] | undefined {
  const signs = isNamed ? [currency] : [];
  for (const field of PRICE_FIELDS) {
    const cell = row.code(field);
    const sign =
      cell && (splitSign(cell, currency).sign ?? /\p{Sc}/u.exec(row.heading(field))?.[0]);
    if (sign) signs.push(sign.normalize('NFKC'));
  }
  return signs.length > 0 ? signs : undefined;
}
