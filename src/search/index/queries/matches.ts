import type { Bitset, SlotSet } from '../collections/bitset.js';
import type { Candidates } from '../collections/candidates.js';
import { SortedList } from '../collections/sorted-list.js';
import type { Tables } from '../tables/tables.js';
import type { Term } from '../tables/vocabulary.js';
import { NO_MATCH, PENALTY, penaltyOf } from '../text/match.js';

/** Many SKUs have a word of two letters, so they are not read just to rank what matches anyway. */
const UNRANKED_IN_SKUS = 2;

/** The products that one word matches: for each penalty, the index's own sets. They may overlap. */
export class Matches {
  private readonly byPenalty = new Map<number, SlotSet[]>();

  /** With `facets`, the labels of other facets do not match. */
  constructor(
    private readonly tables: Tables,
    private readonly facets?: string[],
  ) {}

  add(products: SlotSet, penalty: number): void {
    const sets = this.byPenalty.get(penalty);
    if (sets) sets.push(products);
    else this.byPenalty.set(penalty, [products]);
  }

  /** Adds each of these products with its own penalty, unless that is `NO_MATCH`. */
  addEach(slots: Iterable<number>, penaltyFor: (slot: number) => number): this {
    const lists = new Map<number, SortedList>();
    for (const slot of slots) {
      const penalty = penaltyFor(slot);
      if (penalty === NO_MATCH) continue;
      if (!lists.has(penalty)) lists.set(penalty, new SortedList());
      lists.get(penalty)!.add(slot);
    }
    for (const [penalty, list] of lists) this.add(list, penalty);
    return this;
  }

  /** Adds those that have the word in their name or labels, with a penalty of at most `worst`. */
  addWord(word: string, worst = Number.MAX_VALUE): this {
    const { names, labels } = this.tables;
    if (word.length === 1) {
      for (const [penalty, products] of names.letters.find(word)) {
        if (penalty <= worst) this.add(products, penalty);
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
    this.add(owners, penalty);
  }

  /** Takes a term of the labels. A category's name also finds the products below it. */
  addLabels({ owners }: Term, penalty: number): void {
    const { labels, categories } = this.tables;
    for (let at = 0; at < owners.length; at++) {
      const { facet, value, products } = labels.get(owners.items[at]!);
      if (this.facets && !this.facets.includes(facet)) continue;
      const sets = facet === 'category' ? categories.productsOf(value as number) : [products];
      for (const set of sets) this.add(set, penalty + PENALTY.outsideName);
    }
  }

  /** Adds those that have the word in a SKU. It must read each, so it keeps to those `among`. */
  addSkus(word: string, among: Candidates): this {
    const { skus } = this.tables;
    if (word.length === 1) {
      for (const [penalty, products] of skus.letters.find(word)) {
        this.add(products, penalty + PENALTY.outsideName);
      }
      return this;
    }
    const ranked = word.length === UNRANKED_IN_SKUS ? this.union() : undefined;
    return this.addEach(skus.mayContain(word, among), (slot) =>
      ranked?.has(slot) ? NO_MATCH : penaltyOf(word, skus.terms[slot]!) + PENALTY.outsideName,
    );
  }

  /** Those `among` that have a penalty of at most `worst`. */
  products(among: Candidates, worst?: number): Candidates {
    return among.within(this.union(worst));
  }

  /**
   * Adds to each product's sum, which is at its place in `slots`, its least penalty. Each must
   * match. A product pays for each step up to the next penalty until it is met.
   */
  addPenalties(slots: Int32Array, sums: Int32Array): void {
    const penalties = [...this.byPenalty.keys()].filter((penalty) => penalty > 0);
    if (penalties.length === 0) return;
    const met = this.tables.scratch.set();
    let reached = 0;
    for (const penalty of penalties.sort((a, b) => a - b)) {
      for (const set of this.byPenalty.get(reached) ?? []) set.addTo(met);
      const { blocks } = met;
      const step = penalty - reached;
      for (let at = 0; at < slots.length; at++) {
        sums[at]! += step * (~(blocks[slots[at]! >> 5]! >>> slots[at]!) & 1);
      }
      reached = penalty;
    }
  }

  private union(worst = Infinity): Bitset {
    const union = this.tables.scratch.set();
    for (const [penalty, sets] of this.byPenalty) {
      if (penalty <= worst) for (const set of sets) set.addTo(union);
    }
    return union;
  }
}
