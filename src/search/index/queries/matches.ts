import { Bitset } from '../collections/bitset.js';
import type { Tables } from '../tables/tables.js';
import type { Term } from '../tables/vocabulary.js';
import { NO_MATCH, PENALTY, penaltyOf } from '../text/match.js';

/** Most SKUs have a shorter word, so they are not read just to rank a product that matches anyway. */
const SHORTEST_RANKED_IN_SKUS = 3;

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
    for (const term of this.tables.vocabulary.mayContain(word)) {
      const penalty = penaltyOf(word, term.text);
      if (penalty <= worst) this.addTerm(term, penalty);
    }
    return this;
  }

  addTerm({ names, labels }: Term, penalty: number): void {
    if (names.length > 0) names.addTo(this.with(penalty));
    for (let at = 0; at < labels.length; at++) {
      const { facet, products } = this.tables.labels.get(labels.items[at]!);
      if (this.facets && !this.facets.includes(facet)) continue;
      products.addTo(this.with(penalty + PENALTY.outsideName));
    }
  }

  /** Adds those that have the word in a SKU. It must read each, so it keeps to those `among`. */
  addSkus(word: string, among: Bitset): this {
    const { skus } = this.tables;
    const candidates = skus.mayContain(word).and(among);
    if (word.length < SHORTEST_RANKED_IN_SKUS) candidates.andNot(this.products());
    for (const slot of candidates.toArray()) {
      const penalty = penaltyOf(word, skus.terms[slot]!);
      if (penalty !== NO_MATCH) this.with(penalty + PENALTY.outsideName).add(slot);
    }
    return this;
  }

  /** The set for one penalty, to add to. */
  with(penalty: number): Bitset {
    let products = this.byPenalty.get(penalty);
    if (!products) {
      products = Bitset.withRoomFor(this.tables.products.limit);
      this.byPenalty.set(penalty, products);
    }
    return products;
  }

  /** A new set of those with a penalty of at most `worst`. */
  products(worst = Infinity): Bitset {
    const all = Bitset.withRoomFor(this.tables.products.limit);
    for (const [penalty, products] of this.byPenalty) if (penalty <= worst) all.or(products);
    return all;
  }

  /** Adds each product's least penalty to its sum. */
  addPenalties(slots: Int32Array, sums: Float64Array): void {
    const penalties = [...this.byPenalty.keys()].sort((a, b) => a - b);
    const sets = penalties.map((penalty) => this.byPenalty.get(penalty)!);
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at]!;
      let least = 0;
      while (least < sets.length - 1 && !sets[least]!.has(slot)) least++;
      sums[slot]! += penalties[least]!;
    }
  }
}
