import type { Correction } from '../../src/search/index/text/typos.js';
import { PENALTY } from '../../src/search/index/text/match.js';
import type { QueryWord } from '../../src/search/index/text/words.js';

/** A term as its letters, each with whether a word can begin or end there. */
function lettersOf(term: string) {
  const unspaced = /[\u0e00-\u0eff\u2e80-\uffff]/;
  const divides = (unit = '\t') => /\s/.test(unit) || unspaced.test(unit);
  return term
    .split('')
    .map((unit, at) => ({
      unit,
      begins: divides(unit) || divides(term[at - 1]),
      ends: divides(unit) || divides(term[at + 1]),
    }))
    .filter(({ unit }) => unit !== '\t');
}

const spell = (letters: { unit: string }[]) => letters.map(({ unit }) => unit).join('');

/** The penalty of each place where a word occurs in a term. */
function occurrences(word: string, term: string): number[] {
  if (!term.replace(/\s/g, '').includes(word)) return [];
  const letters = lettersOf(term).filter(({ unit }) => unit !== ' ' || word.length < 4);
  return letters.flatMap(({ begins }, at) => {
    if (spell(letters.slice(at, at + word.length)) !== word) return [];
    if (!begins) return PENALTY.insideWord + PENALTY.partOfWord;
    return letters[at + word.length - 1]!.ends ? 0 : PENALTY.partOfWord;
  });
}

/** The textbook table, with swaps. */
function distance(a: string, b: string): number {
  const d = Array.from({ length: a.length + 1 }, (_, i) => [i]);
  for (let j = 1; j <= b.length; j++) {
    d[0]![j] = j;
    for (let i = 1; i <= a.length; i++) {
      const swap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      d[i]![j] = Math.min(
        d[i - 1]![j]! + 1,
        d[i]![j - 1]! + 1,
        d[i - 1]![j - 1]! + Number(a[i - 1] !== b[j - 1]),
        swap ? d[i - 2]![j - 2]! + 1 : Infinity,
      );
    }
  }
  return d[a.length]![b.length]!;
}

/** Tries every stretch of the term that begins a word. */
function corrections(word: string, term: string): Correction[] {
  const count = [...word].filter((letter) => /\p{L}/u.test(letter)).length;
  const allowed = Number(count >= 5) + Number(count >= 9);
  const letters = lettersOf(term);
  return letters.flatMap(({ unit, begins }, start) => {
    if (!begins || unit === ' ' || allowed === 0) return [];
    const found: Correction[] = [];
    for (let last = start + word.length - allowed - 1; last < letters.length; last++) {
      const typos = distance(word, spell(letters.slice(start, last + 1)));
      if (typos > allowed) continue;
      const end = letters.findIndex(({ ends }, at) => at >= last && ends);
      found.push({
        word: spell(letters.slice(start, end + 1)),
        penalty: typos * PENALTY.typo + (end === last ? 0 : PENALTY.partOfWord),
      });
    }
    return found.sort((a, b) => a.penalty - b.penalty).slice(0, 1);
  });
}

/** All the terms of one product. */
interface Terms {
  words: { term: string; field: number }[];
  skus: string[];
}

/** Each part must be a whole word, but the last may have the penalty `last`. */
function penaltyOfParts(parts: string[], last: number, { words }: Terms): number {
  const hasParts = (field: number) =>
    parts.length > 0 &&
    parts.every((part, at) =>
      words.some(
        (word) =>
          word.field <= field &&
          occurrences(part, word.term).some((each) => each <= (at === parts.length - 1 ? last : 0)),
      ),
    );
  return Math.min(...[0, PENALTY.outsideName].filter(hasParts)) + PENALTY.partOfWord;
}

function exactPenalty({ text, parts }: QueryWord, terms: Terms): number {
  const inWords = terms.words.flatMap(({ term, field }) =>
    occurrences(text, term).map((each) => each + field),
  );
  const countsSkus = text.length !== 2 || inWords.length === 0;
  const inSkus = countsSkus ? terms.skus.flatMap((term) => occurrences(text, term)) : [];
  return Math.min(
    ...inWords,
    ...inSkus.map((each) => each + PENALTY.outsideName),
    penaltyOfParts(parts, PENALTY.partOfWord, terms),
  );
}

function withTypos(text: string, products: Terms[]) {
  const near = products.map(({ words }) =>
    words.flatMap(({ term, field }) => corrections(text, term).map((c) => ({ ...c, field }))),
  );
  const least = Math.min(...near.flat().map(({ penalty }) => penalty));
  const closest = near.map((each) => each.filter((c) => c.penalty === least).map((c) => c.word));
  return {
    penalties: near.map((each) => Math.min(...each.map((c) => c.penalty + c.field))),
    meant: tally(closest)[0]?.value,
  };
}

/** Each product's penalty, by the first reading of the word that finds any. */
export function matchWord(word: QueryWord, products: Terms[]) {
  const { text, parts } = word;
  const asWords = (words: string[], last: number) => ({
    penalties: products.map((terms) => penaltyOfParts(words, last, terms)),
    meant: words.join(' '),
  });
  const corrected = (part: string) => withTypos(part, products).meant ?? part;
  const cuts = /^\p{L}{2,24}$/u.test(text) ? [...Array(text.length).keys()].slice(1) : [];
  const readings: (() => { penalties: number[]; meant?: string })[] = [
    () => ({ penalties: products.map((terms) => exactPenalty(word, terms)) }),
    () => withTypos(text, products),
    () => asWords(parts.map(corrected), PENALTY.partOfWord),
    ...cuts.map((at) => () => asWords([text.slice(0, at), text.slice(at)], 0)),
  ];
  for (const read of readings) {
    const found = read();
    if (found.penalties.some((penalty) => penalty < Infinity)) return found;
  }
  return undefined;
}

const byValue = (a: string | number, b: string | number) => (a < b ? -1 : a > b ? 1 : 0);

/** In how many of the lists each value is; the most frequent first. */
export function tally<Value extends string | number>(lists: Value[][]) {
  const counts = new Map<Value, number>();
  for (const value of lists.flatMap((list) => [...new Set(list)])) {
    counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return [...counts]
    .map(([value, count]) => ({ value, count }))
    .sort((a, b) => b.count - a.count || byValue(a.value, b.value));
}
