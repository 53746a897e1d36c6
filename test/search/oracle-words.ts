import type { Correction } from '../../src/search/index/text/typos.js';
import { PENALTY } from '../../src/search/index/text/match.js';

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
export function occurrences(word: string, term: string): number[] {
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
export function corrections(word: string, term: string): Correction[] {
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
