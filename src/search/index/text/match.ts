import { JOINT } from './words.js';

/**
 * What counts against a match. A product's penalty is the sum over the query's words, and the
 * lowest comes first. Each kind outweighs 31 of the next, which is more than a query has words.
 */
export const PENALTY = {
  typo: 1 << 15,
  outsideName: 1 << 10,
  insideWord: 1 << 5,
  partOfWord: 1,
} as const;

export const NO_MATCH = Infinity;

export const JOINT_CODE = JOINT.charCodeAt(0);
export const SPACE_CODE = 32;

/** A shorter word that reached across `t shirt` would be a coincidence. */
const SHORTEST_JOINED_WORD = 4;

/** The least penalty with which a word occurs in a term, or in terms that have a line each. */
export function penaltyOf(word: string, terms: string): number {
  const first = word.charCodeAt(0);
  let least = NO_MATCH;
  for (let start = 0; start + word.length <= terms.length && least > 0; start++) {
    if (terms.charCodeAt(start) !== first) continue;
    const end = endOfMatch(word, terms, start);
    if (end >= 0) least = Math.min(least, penaltyAt(terms, start, end));
  }
  return least;
}

/** Of a match from `start` up to `end`. */
export function penaltyAt(terms: string, start: number, end: number): number {
  if (!isBoundary(terms, start)) return PENALTY.insideWord + PENALTY.partOfWord;
  return isBoundary(terms, end) ? 0 : PENALTY.partOfWord;
}

/** -1 if the rest of the word does not follow its first letter at `start`. */
function endOfMatch(word: string, terms: string, start: number): number {
  let at = start + 1;
  for (let letter = 1; letter < word.length; letter++, at++) {
    if (at >= terms.length) return -1;
    const code = terms.charCodeAt(at);
    if (code === JOINT_CODE || (code === SPACE_CODE && word.length >= SHORTEST_JOINED_WORD)) at++;
    if (terms.charCodeAt(at) !== word.charCodeAt(letter)) return -1;
  }
  return at;
}

/** Whether a word can begin or end just before this position. */
export function isBoundary(terms: string, at: number): boolean {
  if (at === 0 || at === terms.length) return true;
  return dividesWords(terms.charCodeAt(at - 1)) || dividesWords(terms.charCodeAt(at));
}

/** Thai, Lao and the scripts of East Asia do not show where a word ends, so it may end anywhere. */
function dividesWords(code: number): boolean {
  return code <= SPACE_CODE || code >= 0x2e80 || (code >= 0x0e00 && code <= 0x0eff);
}
