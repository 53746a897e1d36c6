import type { Candidates } from '../collections/candidates.js';
import type { Tables } from '../tables/tables.js';
import { PENALTY } from '../text/match.js';
import type { QueryWord } from '../text/words.js';
import { Matches } from './matches.js';
import { penaltyReader } from './read-penalty.js';

/** Reading so few products is quicker than looking up all that have a word. */
const MAX_READ_PRODUCTS = 12;

/** What a word matches as it was typed. Beyond `among`, some may be left out. */
export function matchWord(tables: Tables, { text, parts }: QueryWord, among: Candidates): Matches {
  const matches = new Matches(tables);
  if (among.blockCount <= MAX_READ_PRODUCTS && among.count() <= MAX_READ_PRODUCTS) {
    matches.addEach(among.toArray(), penaltyReader(tables, text));
  } else matches.addWord(text);
  matches.addSkus(text, among);
  return parts.length > 0 ? addParts(tables, matches, parts, among, PENALTY.partOfWord) : matches;
}

/** Adds the products that have each part as a whole word, but the last with a penalty of `last`. */
export function addParts(
  tables: Tables,
  matches: Matches,
  parts: string[],
  among: Candidates,
  last: number,
): Matches {
  const whole = new Set(parts.slice(0, -1));
  let [inName, anywhere] = [among, among];
  // The longest is the cheapest to look up, and the likeliest to end the search.
  for (const text of [...new Set(parts)].sort((a, b) => b.length - a.length)) {
    const worst = whole.has(text) ? 0 : last;
    const part = new Matches(tables).addWord(text, worst);
    anywhere = part.products(anywhere);
    if (anywhere.isEmpty) return matches;
    inName = part.products(inName, worst);
  }
  matches.add(inName, PENALTY.partOfWord);
  matches.add(anywhere, PENALTY.outsideName + PENALTY.partOfWord);
  return matches;
}
