import { currencyDigits } from '../../../../catalog/products/money.js';
import { readNumber, type Convention } from '../../../reading/numbers.js';
import type { Row } from '../../../reading/row.js';
import type { ProductTable } from './product-table.js';

/** By the currency's digits. With two, `1,250` and `1.250` could be either, and are refused. */
const CONVENTIONS: Record<number, Convention> = {
  0: { ',': 'thousands' },
  3: { '.': 'decimal' },
};

/** Such as a net price of 8.264. With a last digit of 0 there would be nothing to round. */
const THREE_DECIMALS = /[.,]\d\d[1-9]$/;

const signsByCurrency = new Map<string, string[]>();

export interface PriceFormat {
  currency: string;
  /** How to read three digits after a mark, if the caller expects prices with many decimals. */
  unrounded?: Convention;
}

/** A file with commas between its cells has decimal points. */
export function priceFormat(
  table: Pick<ProductTable<string>, 'currency' | 'roundPrices' | 'header'>,
  currency = table.currency,
): PriceFormat {
  const hasPoints = table.roundPrices && table.header.delimiter === ',';
  return { currency, unrounded: hasPoints ? { '.': 'decimal' } : undefined };
}

/** Reads a price as a plain decimal. The currency's own sign or code may stand beside it. */
export function priceIn<Field extends string>(
  row: Row<Field>,
  field: Field,
  { currency, unrounded }: PriceFormat,
): string | undefined {
  const cell = row.code(field);
  if (!cell) return undefined;
  const amount = withoutSign(cell, currency);
  const usual = CONVENTIONS[currencyDigits(currency)] ?? {};
  const isUnrounded = unrounded && THREE_DECIMALS.test(amount);
  const reading = readNumber(amount, isUnrounded ? { ...unrounded, ...usual } : usual);
  if ('plain' in reading) return reading.plain;
  const foreign = /\p{Sc}|^[A-Z]{3} ?\d|\d ?[A-Z]{3}$/u.test(amount);
  return row.error(field, foreign ? `is not an amount of ${currency}` : reading.fault);
}

/** The currency, if the price has its sign. The stored product may turn out to have another. */
export function signedCurrency(row: Row<'price'>, { currency }: PriceFormat): string | undefined {
  return /[\p{Sc}A-Z]/u.test(row.code('price').replace(/E[+-]?\d+$/, '')) ? currency : undefined;
}

function withoutSign(cell: string, currency: string): string {
  if (/^\d/.test(cell) && /\d$/.test(cell)) return cell;
  const text = cell.normalize('NFKC');
  for (const sign of signsOf(currency)) {
    if (text.startsWith(sign)) return text.slice(sign.length).trim();
    if (text.endsWith(sign)) return text.slice(0, -sign.length).trim();
  }
  return text;
}

function signsOf(currency: string): string[] {
  if (!signsByCurrency.has(currency)) {
    const signs = (['code', 'symbol', 'narrowSymbol'] as const).map((currencyDisplay) => {
      const format = new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay });
      return format.formatToParts(0).find(({ type }) => type === 'currency')!.value;
    });
    signsByCurrency.set(currency, signs);
  }
  return signsByCurrency.get(currency)!;
}
