/**
 * Prices are decimal strings in the API and whole ten-thousandths in the database: never a
 * fraction in a float. One scale for all currencies means that a stored price keeps its meaning
 * whatever the product's currency becomes.
 */
const SCALE = 4;

/** With four decimals, the most that a JavaScript number holds exactly. */
const MAX_WHOLE_DIGITS = 11;
const DECIMAL = new RegExp(`^(\\d{1,${MAX_WHOLE_DIGITS}})(?:\\.(\\d{1,20}))?$`);

// ISO 4217's exceptions to two digits. Intl gives the digits that are customary to display, which
// differ from these and between Node versions.
const DIGITS = new Map(
  Object.entries({
    0: 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF',
    3: 'BHD IQD JOD KWD LYD OMR TND',
    4: 'CLF UYW',
  }).flatMap(([digits, codes]) => codes.split(' ').map((code) => [code, Number(digits)] as const)),
);

export function currencyDigits(currency: string): number {
  return DIGITS.get(currency) ?? 2;
}

/** `50` becomes `50.00`. Undefined if it is no plain decimal, or would have to be rounded. */
export function parsePrice(text: string, currency: string): string | undefined {
  const [, whole, fraction = ''] = DECIMAL.exec(text) ?? [];
  const digits = currencyDigits(currency);
  if (!whole || /[1-9]/.test(fraction.slice(digits))) return undefined;
  return decimal(Number(whole), fraction.slice(0, digits).padEnd(digits, '0'));
}

/** What {@link parsePrice} accepts, for an error message. */
export function priceRule(currency: string): string {
  const digits = currencyDigits(currency);
  const decimals = digits === 0 ? 'no decimals' : `at most ${digits} decimals`;
  return `must be an amount of ${currency} from 0, with up to ${MAX_WHOLE_DIGITS} digits and ${decimals}`;
}

/** Takes a price that {@link parsePrice} gave. */
export function toStoredPrice(price: string): number {
  const [whole, fraction = ''] = price.split('.');
  return Number(whole + fraction.padEnd(SCALE, '0'));
}

/** Shows more than the currency's digits only if SQL stored more: it never rounds. */
export function fromStoredPrice(stored: number, currency: string): string {
  if (stored < 0) return `-${fromStoredPrice(-stored, currency)}`;
  let fraction = stored % 10 ** SCALE;
  const whole = (stored - fraction) / 10 ** SCALE;
  let digits = SCALE;
  for (const least = currencyDigits(currency); digits > least && fraction % 10 === 0; digits--) {
    fraction /= 10;
  }
  return decimal(whole, digits === 0 ? '' : String(fraction).padStart(digits, '0'));
}

function decimal(whole: number, fraction: string): string {
  return fraction ? `${whole}.${fraction}` : String(whole);
}
