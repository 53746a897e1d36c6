import type { Bitset } from '../collections/bitset.js';
import type { Tables } from '../tables/tables.js';
import type { Term } from '../tables/vocabulary.js';
import { PENALTY } from '../text/match.js';
import { Corrector, typosAllowedIn, type Correction } from '../text/typos.js';
import { wordsOf, type QueryWord } from '../text/words.js';
import { Matches } from './matches.js';

export interface Found {
  /** The searchable products that every word matches. The caller must not change the set. */
  products: Bitset;
  matches: Matches[];
  correctedQuery?: string;
}

export function findWords(tables: Tables, query: string): Found {
  const { searchable } = tables.products;
  const found: Found = { products: searchable, matches: [] };
  const corrections = new Map<string, string>();
  // The longest is likely the rarest, and leaves the fewest SKUs to read for the others.
  for (const word of wordsOf(query).sort((a, b) => b.text.length - a.text.length)) {
    let matches = match(tables, word, found.products);
    let products = matches.products().and(found.products);
    if (products.isEmpty() && matchesNothing(tables, word, found)) {
      matches = new Matches(tables);
      const meant = matchWithTypos(tables, word.text, matches);
      if (meant === undefined) return { products, matches: [] };
      corrections.set(word.typed, meant);
      products = matches.products().and(found.products);
    }
    found.products = products;
    found.matches.push(matches);
  }
  if (corrections.size > 0) {
    found.correctedQuery = query.replace(/\S+/g, (typed) => corrections.get(typed) ?? typed);
  }
  return found;
}

function match(tables: Tables, { text, parts }: QueryWord, among: Bitset): Matches {
  const matches = new Matches(tables).addWord(text).addSkus(text, among);
  if (parts.length === 0) return matches;

  // Each part must be a whole word, but the last may be unfinished.
  const inName = among.copy();
  const anywhere = among.copy();
  for (let at = 0; at < parts.length && !anywhere.isEmpty(); at++) {
    const worst = at === parts.length - 1 ? PENALTY.partOfWord : 0;
    const part = new Matches(tables).addWord(parts[at]!, worst);
    inName.and(part.products(worst));
    anywhere.and(part.products());
  }
  matches.with(PENALTY.partOfWord).or(inName);
  matches.with(PENALTY.outsideName + PENALTY.partOfWord).or(anywhere);
  return matches;
}

/** Of a word that matches none of the products found so far: whether it matches no others either. */
function matchesNothing(tables: Tables, word: QueryWord, soFar: Found): boolean {
  if (soFar.matches.length === 0) return true;
  const { searchable } = tables.products;
  return match(tables, word, searchable).products().and(searchable).isEmpty();
}

/** Adds the products of every correction to `matches`, and gives the likeliest, if there is any. */
function matchWithTypos(tables: Tables, word: string, matches: Matches): string | undefined {
  const typos = typosAllowedIn(word);
  if (typos === 0) return undefined;
  const corrector = new Corrector(word, typos);
  const candidates = new Map<string, Candidate>();
  for (const term of tables.vocabulary.mayNearlyContain(word, typos)) {
    for (const correction of corrector.correctionsIn(term.text)) {
      matches.addTerm(term, correction.penalty);
      const key = `${correction.penalty} ${correction.word}`;
      if (!candidates.has(key)) candidates.set(key, { ...correction, terms: [] });
      candidates.get(key)!.terms.push(term);
    }
  }
  return likeliest(tables, [...candidates.values()]);
}

interface Candidate extends Correction {
  terms: Term[];
}

/** Each costs a pass over a set of all products. */
const MAX_COUNTED_CANDIDATES = 32;

/**
 * The closest, and of those the one in most products. A word that only unpublished products have
 * is never given away.
 */
function likeliest(tables: Tables, candidates: Candidate[]): string | undefined {
  const { searchable } = tables.products;
  const shown = candidates.filter(({ terms }) => terms.some((term) => isShown(tables, term)));
  shown.sort((a, b) => a.penalty - b.penalty || (a.word < b.word ? -1 : 1));
  const closest = shown.filter(({ penalty }) => penalty === shown[0]!.penalty);
  if (closest.length <= 1) return closest[0]?.word;

  const counts = closest.slice(0, MAX_COUNTED_CANDIDATES).map(({ terms }) => {
    const matches = new Matches(tables);
    for (const term of terms) matches.addTerm(term, 0);
    return matches.products().countIn(searchable);
  });
  return closest[counts.indexOf(Math.max(...counts))]!.word;
}

function isShown({ products: { searchable }, labels }: Tables, term: Term): boolean {
  if (term.names.countIn(searchable) > 0) return true;
  const numbers = term.labels.items.slice(0, term.labels.length);
  return numbers.some((number) => labels.get(number).products.countIn(searchable) > 0);
}
