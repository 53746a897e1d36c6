import type { Candidates } from '../collections/candidates.js';
import type { Tables } from '../tables/tables.js';
import { wordsOf, type QueryWord } from '../text/words.js';
import { correctWord } from './correct-word.js';
import { matchWord } from './match-word.js';
import type { Matches } from './matches.js';

export interface Found {
  /** The searchable products that every word matches. */
  products: Candidates;
  matches: Matches[];
  correctedQuery?: string;
}

export function findWords(tables: Tables, query: string): Found {
  const found: Found = { products: tables.products.searchable, matches: [] };
  const corrections = new Map<string, string>();
  // The longest is likely the rarest, and leaves the fewest SKUs to read for the others.
  for (const word of wordsOf(query).sort((a, b) => b.text.length - a.text.length)) {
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

/** Of a word that matches none of the products found so far: whether it matches no others either. */
function matchesNothing(tables: Tables, word: QueryWord, matches: Matches, soFar: Found): boolean {
  if (soFar.matches.length === 0) return true;
  const { searchable } = tables.products;
  if (!matches.products(searchable).isEmpty) return false;
  return matchWord(tables, word, searchable).products(searchable).isEmpty;
}
