const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4})$/;
const TIME = /[ T](\d\d?):(\d\d)(?::\d\d)?(?: ?([AP])M)?$/i;

/**
 * Every moment, in UTC, that the text could mean: none if it is no date, and two for `01/02/2030`.
 * A date with no time of day takes `defaultHour`.
 */
export function readMoments(text: string, defaultHour: number): number[] {
  const [time = '', hour = defaultHour, minute = 0, half] = TIME.exec(text) ?? [];
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  return readingsOf(text.slice(0, text.length - time.length))
    .map((parts) => parts.map(Number) as [number, number, number])
    .filter(([, month, day]) => month >= 1 && month <= 12 && day >= 1 && day <= 31)
    .map(([year, month, day]) => Date.UTC(year, month - 1, day, hours, Number(minute)));
}

/** As year, month and day. */
function readingsOf(date: string): unknown[][] {
  const [, first, separator, second, year] = YEAR_LAST.exec(date) ?? [];
  if (!year) return [YEAR_FIRST.exec(date)?.slice(1) ?? []];
  const dayFirst = [year, second, first];
  return separator === '.' ? [dayFirst] : [dayFirst, [year, first, second]];
}
