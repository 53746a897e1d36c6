/** Such as `€`, `CA$` or `EUR`, at either end. */
const ANY_SIGN = /^(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3}(?= ?\d))|(?:\p{Sc}|(?<=\d ?)[A-Z]{3})$/u;

const signsByCurrency = new Map<string, string[]>();

/** Its code and its symbols. */
export function signsOf(currency: string): string[] {
  if (!signsByCurrency.has(currency)) {
    const signs = (['code', 'symbol', 'narrowSymbol'] as const).map((currencyDisplay) => {
      const format = new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay });
      return format.formatToParts(0).find(({ type }) => type === 'currency')!.value;
    });
    signsByCurrency.set(currency, signs);
  }
  return signsByCurrency.get(currency)!;
}

/** A sign of letters, such as `kr`, is known only if it is that of the `expected` currency. */
export function splitSign(cell: string, expected: string): { amount: string; sign?: string } {
  if (/^\d/.test(cell) && /\d$/.test(cell)) return { amount: cell };
  const text = cell.normalize('NFKC');
  const sign =
    ANY_SIGN.exec(text)?.[0] ??
    signsOf(expected).find((each) => text.startsWith(each) || text.endsWith(each));
  return { amount: text.replace(sign ?? '', '').trim(), sign };
}
