import type { Tables } from '../tables/tables.js';
import { NO_MATCH, PENALTY, penaltyOf } from '../text/match.js';
import { termsOf } from '../text/words.js';

/** Gives the least penalty of a word in one product's name and labels, by reading them. */
export function penaltyReader(tables: Tables, word: string): (slot: number) => number {
  let mayBeInLabels: boolean | undefined;
  return (slot) => {
    const inName = penaltyOf(word, termsOf(tables.products.headingOf(slot).name).join('\n'));
    if (inName !== NO_MATCH) return inName;
    mayBeInLabels ??= tables.labels.vocabulary.mayContain(word).length > 0;
    return mayBeInLabels ? penaltyInLabels(tables, slot, word) + PENALTY.outsideName : NO_MATCH;
  };
}

function penaltyInLabels(tables: Tables, slot: number, word: string): number {
  const { products, labels, categories } = tables;
  let least = NO_MATCH;
  const read = (label: number): void => {
    least = Math.min(least, penaltyOf(word, labels.get(label).terms));
  };
  for (const label of tables.labelsOf(slot)) read(label);
  for (const link of products.categories.get(slot)) {
    for (let label = link; categories.isPublic(label); label = categories.parentOf(label))
      read(label);
  }
  return least;
}
