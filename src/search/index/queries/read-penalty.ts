import type { Tables } from '../tables/tables.js';
import { NO_MATCH, PENALTY, penaltyOf } from '../text/match.js';
import { termsOf } from '../text/words.js';

/** The least penalty of a word in one product's name and labels, by reading them. */
export function readPenalty(tables: Tables, slot: number, word: string): number {
  const { products, labels, categories } = tables;
  const inName = penaltyOf(word, termsOf(products.headingOf(slot).name).join('\n'));
  if (inName !== NO_MATCH) return inName;

  let least = NO_MATCH;
  const read = (label: number): void => {
    least = Math.min(least, penaltyOf(word, labels.get(label).terms));
  };
  for (const label of tables.labelsOf(slot)) read(label);
  for (const link of products.categories.get(slot)) {
    for (let label = link; categories.isPublic(label); label = categories.parentOf(label))
      read(label);
  }
  return least + PENALTY.outsideName;
}
