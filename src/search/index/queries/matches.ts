import type { Bitset } from '../collections/bitset.js';
import type { Candidates } from '../collections/candidates.js';
import type { Tables } from '../tables/tables.js';
import type { Term } from '../tables/vocabulary.js';
import { NO_MATCH, PENALTY, penaltyOf } from '../text/match.js';

/** Many SKUs have a word of two letters, so they are not read just to rank what matches anyway. */
const UNRANKED_IN_SKUS = 2;

/** The products that one word matches, in a set for each penalty. A product may be in several. */
export class Matches {
  private readonly byPenalty = new Map<number, Bitset>();

  /** With `facets`, the labels of other facets do not match. */
  constructor(
    private readonly tables: Tables,
    private readonly facets?: string[],
  ) {}

  /** Adds those that have the word in their name or labels, with a penalty of at most `worst`. */
  addWord(word: string, worst = Number.MAX_VALUE): this {
    const { names, labels } = this.tables;
    if (word.length === 1) {
      for (const [penalty, products] of names.letters.find(word)) {
        if (penalty <= worst) products.addTo(this.with(penalty));
      }
    } else {
      for (const term of names.vocabulary.mayContain(word)) {
        const penalty = penaltyOf(word, term.text);
        if (penalty <= worst) this.addNames(term, penalty);
      }
    }
    for (const term of labels.vocabulary.mayContain(word)) {
      const penalty = penaltyOf(word, term.text);
      if (penalty <= worst) this.addLabels(term, penalty);
    }
    return this;
  }

  /** Takes a term of the names. */
  addNames({ owners }: Term, penalty: number): void {
    owners.addTo(this.with(penalty));
  }

  /** Takes a term of the labels. A category's name also finds the products below it. */
  addLabels({ owners }: Term, penalty: number): void {
    const { labels, categories } = this.tables;
    const set = this.with(penalty + PENALTY.outsideName);
    for (let at = 0; at < owners.length; at++) {
      const { facet, value, products } = labels.get(owners.items[at]!);
      if (this.facets && !this.facets.includes(facet)) continue;
      if (facet === 'category') categories.addProductsTo(set, value as number);
      else products.addTo(set);
    }
  }

  /** Adds those that have the word in a SKU. It must read each, so it keeps to those `among`. */
  addSkus(word: string, among: Candidates): this {
    const { skus } = this.tables;
    if (word.length === 1) {
      for (const [penalty, products] of skus.letters.find(word)) {
        products.addTo(this.with(penalty + PENALTY.outsideName));
      }
      return this;
    }
    const ranked = word.length === UNRANKED_IN_SKUS ? this.setsUpTo(Infinity) : [];
    for (const slot of skus.mayContain(word, among)) {
      if (ranked.some((set) => set.has(slot))) continue;
      const penalty = penaltyOf(word, skus.terms[slot]!);
      if (penalty !== NO_MATCH) this.with(penalty + PENALTY.outsideName).add(slot);
    }
    return this;
  }

  /** The set for one penalty, to add to. */
  with(penalty: number): Bitset {
    let products = this.byPenalty.get(penalty);
    if (!products) this.byPenalty.set(penalty, (products = this.tables.scratch.set()));
    return products;
  }

  /** Those `among` that have a penalty of at most `worst`. */
  products(among: Candidates, worst = Infinity): Candidates {
    return among.withinAny(this.setsUpTo(worst));
  }

  /** Adds each product's least penalty to its sum, which is at its place in `slots`. */
  addPenalties(slots: Int32Array, sums: Int32Array): void {
    const penalties = [...this.byPenalty.keys()].sort((a, b) => a - b);
    const sets = penalties.map((penalty) => this.byPenalty.get(penalty)!.blocks);
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at]!;
      let least = 0;
      while (least < sets.length - 1 && !((sets[least]![slot >> 5]! >>> slot) & 1)) least++;
      sums[at]! += penalties[least]!;
    }
  }

  private setsUpTo(worst: number): Bitset[] {
    const sets: Bitset[] = [];
    for (const [penalty, products] of this.byPenalty) if (penalty <= worst) sets.push(products);
    return sets;
  }
}
