import { Bitset } from '../collections/bitset.js';
import { firstOf } from '../collections/first-of.js';
import type { PackedLists } from '../collections/packed-lists.js';
import { MAX_FACET_VALUES } from '../limits.js';
import type { Tables } from '../tables/tables.js';
import type { FacetValue } from '../types.js';
import { isOption, type Selection } from './filters.js';

/** Reading one product's labels takes about as long as testing this many entries of postings. */
const COST_OF_READING = 32;

/** How many of the selected products have each label, of some facets and perhaps of others. */
export class LabelCounts {
  private readonly counts: Float64Array;
  /** By label: the last product counted, plus 1. A product counts once, however often it has it. */
  private readonly lastCounted: Int32Array;
  private readonly counted: number[] = [];

  constructor(
    private readonly tables: Tables,
    private readonly selection: Selection,
    facets: string[],
  ) {
    this.counts = new Float64Array(tables.labels.limit);
    this.lastCounted = new Int32Array(tables.labels.limit);
    const { slots, variants } = selection;
    const options = facets.filter(isOption);
    const others = facets.filter((facet) => facet !== 'category' && !isOption(facet));
    const isQuickerByLabel = ({ length }: string[]): boolean =>
      length * tables.products.limit < slots.length * COST_OF_READING;

    if (facets.includes('category')) this.countByProduct(tables.products.categories);
    if (isQuickerByLabel(others)) this.countByLabel(others);
    else if (others.length > 0) this.countByProduct(tables.products.labels);
    // Postings do not say which of a product's variants has the option.
    if (isQuickerByLabel(options) && variants.acceptsAll) this.countByLabel(options);
    else if (options.length > 0) this.countByVariant();
  }

  /** The labels that any of the products has, by facet. */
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
    return firstOf(new Int32Array(numbers), MAX_FACET_VALUES, order).map((number) => {
      const { value, text, isPublicCategory } = labels.get(number);
      const count = this.counts[number]!;
      return isPublicCategory ? { value, name: text, count } : { value, count };
    });
  }

  private countByLabel(facets: string[]): void {
    if (facets.length === 0) return;
    const selected = Bitset.of(this.selection.slots);
    for (const facet of facets) {
      for (const { number, products } of this.tables.labels.valuesOf(facet)) {
        this.counts[number] = products.countIn(selected);
        if (this.counts[number] > 0) this.counted.push(number);
      }
    }
  }

  /** A product also counts for the categories above its own. */
  private countByProduct(labels: PackedLists<Int32Array>): void {
    const { slots } = this.selection;
    const { parents } = this.tables.categories;
    for (let each = 0; each < slots.length; each++) {
      const slot = slots[each]!;
      const numbers = labels.values(slot);
      for (let at = labels.start(slot), end = labels.end(slot); at < end; at++) {
        let label = numbers[at]!;
        while (label !== 0 && this.count(label, slot)) {
          label = label < parents.length ? parents[label]! : 0;
        }
      }
    }
  }

  /** Only the variants that pass: a size that has sold out is not counted as in stock. */
  private countByVariant(): void {
    const { slots, variants } = this.selection;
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

  /** False if the product was already counted. */
  private count(label: number, slot: number): boolean {
    if (this.lastCounted[label] === slot + 1) return false;
    this.lastCounted[label] = slot + 1;
    if (this.counts[label]!++ === 0) this.counted.push(label);
    return true;
  }
}
