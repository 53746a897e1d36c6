const ASCII = /^[ -~]*$/;
/** In other scripts a mark makes another letter, not a variant of the same one. */
const ACCENTS = /(?<=[\p{Script=Latin}\p{Script=Greek}])\p{Mn}+/gu;

/**
 * Text without its letter case, accents and width, for searching and sorting. It is done here
 * because no two databases agree on it, and SQLite knows the case of ASCII alone.
 */
export function fold(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase();
  // By way of upper case, ß meets ss. Lower case spells a word's last sigma differently.
  const lower = text.normalize('NFKD').toLowerCase().toUpperCase().toLowerCase();
  return lower.replace(ACCENTS, '').replaceAll('ς', 'σ').normalize('NFC');
}

/** At most `max` characters, counted as MySQL does, and never half of one. */
export function truncate(text: string, max: number): string {
  return text.length <= max ? text : [...text].slice(0, max).join('');
}
