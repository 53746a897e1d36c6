type Mark = '.' | ',';

/** What is known of a lone mark before three digits, as in `1,250`, which reads two ways. */
export type Convention = Partial<Record<Mark, 'decimal' | 'thousands'>>;

/** A number in plain digits, such as `-1234.5`, or why the text is not one. */
type Reading = { plain: string } | { fault: string };

/** What a spreadsheet leaves of a long code that it took for a number. */
export const ROUNDED = /^\d([.,]\d+)?E\+\d+$/i;

/** Nearly every number is like `12` or `19.90`. The group leaves out the zeros at its end. */
const USUAL = /^([1-9]\d{0,14}(?:\.\d?[1-9])?)(?:(?<=\.\d)0|(?<!\.\d+)\.00?)?$/;
const TWO_READINGS = /^[1-9]\d{0,2}([.,])\d{3}$/;
const UNGROUPED = /^(\d*)(?:[.,](\d*))?(?:e([+-]?\d{1,2}))?$/i;
/** Groups of two are India's: 1,23,456. */
const GROUPED = /^([1-9]\d{0,2}([., '’])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?$/;
const MAX_LENGTH = 40;

/** Reads a number as people and spreadsheets write it. It stays text, so that no digit is lost. */
export function readNumber(text: string, convention: Convention): Reading {
  const usual = USUAL.exec(text)?.[1];
  if (usual) return { plain: usual };
  // NFKC turns full-width digits and no-break spaces into the ordinary ones.
  const signed = text.normalize('NFKC').replace('−', '-');
  const digits = signed.replace(/^[+-]/, '');
  const sign = signed.startsWith('-') ? '-' : '';
  if (digits.length > MAX_LENGTH || !/^[.,]?\d/.test(digits)) return { fault: 'is not a number' };

  const mark = TWO_READINGS.exec(digits)?.[1] as Mark | undefined;
  if (mark && !convention[mark]) {
    const [whole = '', fraction = ''] = digits.split(mark);
    return {
      fault: `is ambiguous: it could be ${whole}${fraction}, or ${whole} and a fraction. Write it with no thousands separator and fewer decimals`,
    };
  }
  const ungrouped = mark && convention[mark] === 'thousands' ? null : UNGROUPED.exec(digits);
  if (ungrouped) {
    const [, whole = '', fraction = '', exponent = 0] = ungrouped;
    return plain(sign, whole + fraction, whole.length + Number(exponent));
  }
  const [, groups, , fraction = ''] = GROUPED.exec(digits) ?? [];
  if (!groups) return { fault: 'is not a number' };
  const whole = groups.replace(/\D/g, '');
  return plain(sign, whole + fraction, whole.length);
}

function plain(sign: string, digits: string, point: number): Reading {
  const padded = '0'.repeat(Math.max(-point, 0)) + digits.padEnd(point, '0');
  const whole = padded.slice(0, Math.max(point, 0)).replace(/^0+/, '');
  const fraction = padded.slice(Math.max(point, 0)).replace(/0+$/, '');
  if (!whole && !fraction) return { plain: '0' };
  return { plain: `${sign}${whole || '0'}${fraction && `.${fraction}`}` };
}
