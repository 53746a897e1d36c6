const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
];

/** Keeps the decimals that the service sent. Left to itself, Intl would round RSD 199.99 to 200. */
export function money(amount, currency) {
  const digits = amount.split('.')[1]?.length ?? 0;
  const decimals = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  const format = new Intl.NumberFormat(undefined, { style: 'currency', currency, ...decimals });
  return format.format(amount);
}

export const number = (value) => value.toLocaleString();

export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

export const clockTime = (time) => new Date(time).toLocaleTimeString();

export const dateTime = (time, timeStyle = 'short') =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle });

export function period(start, end) {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  return format.formatRange(new Date(start), new Date(end));
}

/** In its two largest units: `3 h 20 min`. */
export function duration(ms) {
  let seconds = Math.max(0, Math.floor(ms / 1000));
  const largest = UNITS.findIndex(([, size]) => seconds >= size || size === 1);
  const parts = UNITS.slice(largest, largest + 2).map(([unit, size]) => {
    const count = Math.floor(seconds / size);
    seconds %= size;
    return `${count} ${unit}`;
  });
  return parts.join(' ');
}
