import type { Candidates } from '../collections/candidates.js';
import type { Tables } from '../tables/tables.js';
import { wordsOf, type QueryWord } from '../text/words.js';
import { correctWord } from './correct-word.js';
import type { Filters } from './filters.js';
import { matchWord } from './match-word.js';
import type { Matches } from './matches.js';

export interface Found {
  /** The searchable products that every word matches, less some that the filters rule out. */
  products: Candidates;
  matches: Matches[];
  correctedQuery?: string;
}

export function findWords(tables: Tables, query: string, filters: Filters): Found {
  const found: Found = { products: tables.products.searchable, matches: [] };
  const corrections = new Map<string, string>();
  for (const word of rarestFirst(tables, wordsOf(query))) {
    // After the first word, which leaves few to test.
    if (found.matches.length === 1) found.products = filters.narrow(found.products);
    let matches = matchWord(tables, word, found.products);
    let products = matches.products(found.products);
    if (products.isEmpty && matchesNothing(tables, word, matches, found)) {
      const corrected = correctWord(tables, word);
      if (!corrected) return { products, matches: [] };
      corrections.set(word.typed, corrected.meant);
      matches = corrected.matches;
      products = matches.products(found.products);
    }
    found.products = products;
    found.matches.push(matches);
  }
  if (corrections.size > 0) {
    found.correctedQuery = query.replace(/\S+/g, (typed) => corrections.get(typed) ?? typed);
  }
  return found;
}

/**
 * The first leaves the fewest products to read for the others. It is a guess: the names with that
 * very term, and for a short word the many that have it inside another.
 */
function rarestFirst({ names, products }: Tables, words: QueryWord[]): QueryWord[] {
  if (words.length < 2) return words;
  const guessFor = ({ text }: QueryWord): number =>
    names.vocabulary.countOwners(text) + products.size / 6 ** (text.length - 1);
  return words.sort((a, b) => guessFor(a) - guessFor(b));
}

/** Of a word that matches none of the products found so far: whether it matches no others either. */
function matchesNothing(tables: Tables, word: QueryWord, matches: Matches, soFar: Found): boolean {
  if (soFar.matches.length === 0) return true;
  const { searchable } = tables.products;
  if (!matches.products(searchable).isEmpty) return false;
  return matchWord(tables, word, searchable).products(searchable).isEmpty;
}
