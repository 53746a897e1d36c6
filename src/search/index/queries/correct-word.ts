import type { Tables } from '../tables/tables.js';
import { PENALTY } from '../text/match.js';
import { Corrector, typosAllowedIn, type Correction } from '../text/typos.js';
import type { QueryWord } from '../text/words.js';
import { addParts } from './match-word.js';
import { Matches } from './matches.js';

/** Each costs a pass over a set of all products. */
const MAX_COUNTED_CANDIDATES = 32;
/** A longer word is not two with the space left out. */
const LONGEST_SPLIT_WORD = 24;

export interface Corrected {
  /** What was most likely meant. */
  meant: string;
  /** Of that, and of the other corrections. */
  matches: Matches;
}

interface Candidate extends Correction {
  /** Each adds the products of one term that has it. */
  adders: ((to: Matches) => void)[];
}

/**
 * For a word that no searchable product has. It may have typos ("helmt"), its parts may have them
 * ("long-sleve"), or it may be two words ("rayban").
 */
export function correctWord(tables: Tables, { text, parts }: QueryWord): Corrected | undefined {
  return withTypos(tables, text) ?? withTyposInParts(tables, parts) ?? asTwoWords(tables, text);
}

function withTypos(tables: Tables, word: string): Corrected | undefined {
  const candidates = candidatesFor(tables, word);
  const meant = likeliest(tables, candidates);
  return meant === undefined ? undefined : { meant, matches: matchesOf(tables, candidates) };
}

function withTyposInParts(tables: Tables, parts: string[]): Corrected | undefined {
  // A part that is right is its own likeliest correction.
  const meant = parts.map((part) => likeliest(tables, candidatesFor(tables, part)) ?? part);
  if (meant.every((part, at) => part === parts[at])) return undefined;
  return asWords(tables, meant, PENALTY.partOfWord);
}

function asTwoWords(tables: Tables, word: string): Corrected | undefined {
  if (word.length > LONGEST_SPLIT_WORD || !/^\p{L}+$/u.test(word)) return undefined;
  for (let at = 1; at < word.length; at++) {
    const corrected = asWords(tables, [word.slice(0, at), word.slice(at)], 0);
    if (corrected) return corrected;
  }
  return undefined;
}

function asWords(tables: Tables, words: string[], last: number): Corrected | undefined {
  const { searchable } = tables.products;
  const matches = addParts(tables, new Matches(tables), words, searchable, last);
  return matches.products(searchable).isEmpty ? undefined : { meant: words.join(' '), matches };
}

function candidatesFor(tables: Tables, word: string): Candidate[] {
  const typos = typosAllowedIn(word);
  if (typos === 0) return [];
  const corrector = new Corrector(word, typos);
  const candidates = new Map<string, Candidate>();
  const fields = [
    [tables.names, 'addNames'],
    [tables.labels, 'addLabels'],
  ] as const;
  for (const [{ vocabulary }, add] of fields) {
    for (const term of vocabulary.mayNearlyContain(word, typos)) {
      for (const { word, penalty } of corrector.correctionsIn(term.text)) {
        const key = `${penalty} ${word}`;
        if (!candidates.has(key)) candidates.set(key, { word, penalty, adders: [] });
        candidates.get(key)!.adders.push((to) => to[add](term, penalty));
      }
    }
  }
  return [...candidates.values()];
}

function matchesOf(tables: Tables, candidates: Candidate[]): Matches {
  const matches = new Matches(tables);
  for (const { adders } of candidates) for (const add of adders) add(matches);
  return matches;
}

/**
 * The closest, and of those the one in most products. A word that only unpublished products have
 * is never given away.
 */
function likeliest(tables: Tables, candidates: Candidate[]): string | undefined {
  const { searchable } = tables.products;
  candidates.sort((a, b) => a.penalty - b.penalty || (a.word < b.word ? -1 : 1));
  let best: { candidate: Candidate; count: number } | undefined;
  let counted = 0;
  for (const candidate of candidates) {
    if (best && candidate.penalty > best.candidate.penalty) break;
    const count = matchesOf(tables, [candidate]).products(searchable).count();
    if (count > (best?.count ?? 0)) best = { candidate, count };
    if (count > 0 && ++counted === MAX_COUNTED_CANDIDATES) break;
  }
  return best?.candidate.word;
}
