import { foldLetters } from './fold-letters.js';

/** Stands for punctuation inside a term: "Gr.49" is the term `gr\t49`. A match may skip it. */
export const JOINT = '\t';

/** Letters and digits. "1.5" and "1/2" keep their sign, since they are not 15 and 12. */
const RUN = /(?:[\p{L}\p{N}\p{M}]|(?<=\d)[.,/](?=\d))+/gu;
const SIGN = /[^\p{L}\p{N}\p{M}\s]/gu;
const PLAIN = /^[a-z\d]+$/;
/** In a run, where the comma has become a point. */
const THOUSANDS = /(?<=\d)\.(?=\d{3}(?!\d))/g;
const DIGIT_MEETS_LETTER = /(?<=\d)(?=\p{L})|(?<=\p{L})(?=\d)/u;

function runsOf(token: string): string[] {
  if (PLAIN.test(token)) return [token];
  return (token.match(RUN) ?? []).map((run) => run.replaceAll(',', '.'));
}

/**
 * What the index keeps of a text: what stands between its spaces, and each sign that it has.
 * A lone letter also makes a term with the next one, `t shirt`, so that "tshirt" finds it, and
 * "1,000" also makes `1000`.
 */
export function termsOf(text: string): string[] {
  const folded = foldLetters(text);
  const terms = new Set<string>();
  let previous = '';
  for (const token of folded.split(/\s+/)) {
    const term = runsOf(token).join(JOINT);
    if (term) terms.add(term);
    if (term.includes('.')) terms.add(term.replace(THOUSANDS, ''));
    if (term && /^[a-z]$/.test(previous)) terms.add(`${previous} ${term}`);
    previous = term;
  }
  for (const sign of folded.match(SIGN) ?? []) terms.add(sign);
  return [...terms];
}

export interface QueryWord {
  /** As it stands in the query. */
  typed: string;
  /** Folded, and without punctuation. */
  text: string;
  /** Other words for it, if any: the catalog may have "USB C" for usb-c, or "500 ml" for 500ml. */
  parts: string[];
}

/** The words that must all match, each once. Signs are words only in a query that has no others. */
export function wordsOf(query: string): QueryWord[] {
  const words = query.split(/\s+/).flatMap(readToken);
  const all = words.length > 0 ? words : signsOf(signsIn(query));
  return [...new Map(all.map((word) => [`${word.text} ${word.parts.join()}`, word])).values()];
}

function readToken(typed: string): QueryWord[] {
  // These would become letters, and come with a pasted name.
  const folded = foldLetters(typed.replace(/[™℠]/g, '®'));
  if (/^[a-z]+$/.test(folded)) return [{ typed, text: folded, parts: [] }];
  const text = runsOf(folded).join('');
  if (!text) return [];
  const parts = runsOf(folded.replaceAll("'", '')).flatMap((run) =>
    run.replace(THOUSANDS, '').split(DIGIT_MEETS_LETTER),
  );
  // The sign is what tells "C++" and "C#" from "C".
  const ending = signsOf(folded.match(/[+#]$/));
  return [{ typed, text, parts: parts[0] === text ? [] : parts }, ...ending];
}

export function signsIn(text: string): string[] {
  return foldLetters(text).match(SIGN) ?? [];
}

function signsOf(signs: string[] | null): QueryWord[] {
  return (signs ?? []).map((sign) => ({ typed: sign, text: sign, parts: [] }));
}

export function countWords(query: string): number {
  return wordsOf(query).length;
}
