import { firstOf } from '../collections/first-of.js';
import { MAX_FACET_VALUES } from '../limits.js';
import type { Tables } from '../tables/tables.js';
import type { FacetValue } from '../types.js';
import type { Selection } from './filters.js';

/** How many of the selected products have each label. One pass serves all facets. */
export class LabelCounts {
  private readonly counts: Float64Array;
  /** By label: the last product counted, plus 1. A product counts once, however often it has it. */
  private readonly lastCounted: Int32Array;
  private readonly counted: number[] = [];

  constructor(private readonly tables: Tables) {
    this.counts = new Float64Array(tables.labels.limit);
    this.lastCounted = new Int32Array(tables.labels.limit);
  }

  /** All labels but those of options. A product also counts for the categories above its own. */
  countProducts({ slots }: Selection): void {
    const { labels } = this.tables.products;
    const { parents } = this.tables.categories;
    for (let each = 0; each < slots.length; each++) {
      const slot = slots[each]!;
      const numbers = labels.values(slot);
      for (let at = labels.start(slot), end = labels.end(slot); at < end; at++) {
        let label = numbers[at]!;
        while (this.count(label, slot) && label < parents.length && parents[label] !== 0) {
          label = parents[label]!;
        }
      }
    }
  }

  /** Only those of the variants that pass: a size that has sold out is not counted as in stock. */
  countOptions({ slots, variants }: Selection): void {
    const { options, prices } = this.tables.variants;
    for (let each = 0; each < slots.length; each++) {
      const slot = slots[each]!;
      const numbers = options.values(slot);
      const start = options.start(slot);
      const length = options.end(slot) - start;
      if (length === 0) continue;
      const width = (length / (prices.end(slot) - prices.start(slot))) | 0;
      for (let at = variants.next(slot, 0); at >= 0; at = variants.next(slot, at + 1)) {
        for (let option = 0; option < width; option++) {
          const label = numbers[start + at * width + option]!;
          if (label !== 0) this.count(label, slot);
        }
      }
    }
  }

  /** The labels that were counted, by facet. */
  byFacet(): Map<string, number[]> {
    const facets = new Map<string, number[]>();
    for (const number of this.counted) {
      const { facet, isPublicCategory } = this.tables.labels.get(number);
      if (facet === 'category' && !isPublicCategory) continue;
      const numbers = facets.get(facet);
      if (numbers) numbers.push(number);
      else facets.set(facet, [number]);
    }
    return facets;
  }

  /** The most frequent of some labels of one facet. Equal counts go by value. */
  mostFrequent(numbers: number[]): FacetValue[] {
    const { labels } = this.tables;
    const breakTie = (a: number, b: number): number =>
      labels.get(a).value < labels.get(b).value ? -1 : 1;
    const order = { keys: this.counts, sign: -1, breakTie };
    return firstOf(Int32Array.from(numbers), MAX_FACET_VALUES, order).map((number) => {
      const { value, text, isPublicCategory } = labels.get(number);
      const count = this.counts[number]!;
      return isPublicCategory ? { value, name: text, count } : { value, count };
    });
  }

  /** False if the product was already counted. */
  private count(label: number, slot: number): boolean {
    if (this.lastCounted[label] === slot + 1) return false;
    this.lastCounted[label] = slot + 1;
    if (this.counts[label]!++ === 0) this.counted.push(label);
    return true;
  }
}
