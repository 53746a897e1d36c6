import { currencyDigits } from '../../../catalog/products/money.js';
import { readNumber, type Convention } from '../../reading/numbers.js';
import type { Row } from '../../reading/row.js';

/** By the currency's digits. With two, `1,250` and `1.250` could be either, and are refused. */
const CONVENTIONS: Record<number, Convention> = {
  0: { ',': 'thousands' },
  3: { '.': 'decimal' },
};

const signsByCurrency = new Map<string, string[]>();

/** Reads a price as a plain decimal. The currency's own sign or code may stand beside it. */
export function priceIn<Field extends string>(
  row: Row<Field>,
  field: Field,
  currency: string,
): string | undefined {
  const cell = row.code(field);
  if (!cell) return undefined;
  const amount = withoutSign(cell, currency);
  const reading = readNumber(amount, CONVENTIONS[currencyDigits(currency)] ?? {});
  if ('plain' in reading) return reading.plain;
  const foreign = /\p{Sc}|^[A-Z]{3} ?\d|\d ?[A-Z]{3}$/u.test(amount);
  return row.error(field, foreign ? `is not an amount of ${currency}` : reading.fault);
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
