import { Bitset } from '../collections/bitset.js';
import { Candidates } from '../collections/candidates.js';
import { firstOf } from '../collections/first-of.js';
import { MAX_FILTER_VALUES } from '../limits.js';
import type { Tables } from '../tables/tables.js';
import type { FacetValue } from '../types.js';
import { isOption, type Selection } from './filters.js';

// In steps through postings: reading one product's labels, and beginning on one label's postings.
const COST_OF_PRODUCT = 100;
const COST_OF_LABEL = 30;

/** How many of the selected products have each label, of some facets and perhaps of others. */
export class LabelCounts {
  private readonly counts: Int32Array;
  /** By label: the last product counted, plus 1. A product counts once, however often it has it. */
  private readonly lastCounted: Int32Array;
  private readonly counted: number[] = [];

  constructor(
    private readonly tables: Tables,
    private readonly selection: Selection,
    facets: string[],
  ) {
    this.counts = tables.scratch.zeros(tables.labels.limit);
    this.lastCounted = tables.scratch.zeros(tables.labels.limit);
    const options = facets.filter(isOption);
    const others = facets.filter((facet) => facet !== 'category' && !isOption(facet));

    if (facets.includes('category')) this.countCategories();
    if (this.isQuickerByLabel(others)) this.countByLabel(others);
    else this.countByProduct();
    // Postings do not say which of a product's variants has the option.
    if (selection.variants.acceptsAll && this.isQuickerByLabel(options)) this.countByLabel(options);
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

  /**
   * The most frequent of some labels of one facet, and then of the rest those that are `chosen`.
   * Equal counts go by value.
   */
  mostFrequent(
    numbers: number[],
    limit: number,
    chosen?: (number: number) => boolean,
  ): FacetValue[] {
    const { labels } = this.tables;
    const breakTie = (a: number, b: number): number =>
      a === b ? 0 : labels.get(a).value < labels.get(b).value ? -1 : 1;
    const order = { keys: this.counts, sign: -1, breakTie };
    let shown = firstOf(numbers, limit, order);
    if (chosen && numbers.length > limit) {
      const extra = firstOf(numbers.filter(chosen), limit + MAX_FILTER_VALUES, order);
      shown = [...new Set([...shown, ...extra])];
    }
    return shown.map((number) => {
      const { value, text, isPublicCategory } = labels.get(number);
      const count = this.counts[number]!;
      return isPublicCategory ? { value, name: text, count } : { value, count };
    });
  }

  private isQuickerByLabel(facets: string[]): boolean {
    const { length } = this.selection.slots;
    const blocks = this.tables.products.limit >> 5;
    let left = length * COST_OF_PRODUCT - blocks;
    for (const facet of facets) {
      for (const { products } of this.tables.labels.valuesOf(facet)) {
        left -=
          COST_OF_LABEL +
          (products.slots instanceof Bitset ? Math.min(length, blocks) : products.length);
        if (left < 0) return false;
      }
    }
    return true;
  }

  private countByLabel(facets: string[]): void {
    if (facets.length === 0) return;
    const selected = this.tables.scratch.set().addAll(this.selection.slots);
    const blocks = Candidates.of(selected);
    for (const facet of facets) {
      for (const { number, products } of this.tables.labels.valuesOf(facet)) {
        const { slots } = products;
        this.add(number, slots instanceof Bitset ? blocks.countIn(slots) : slots.countIn(selected));
      }
    }
  }

  private countByProduct(): void {
    const { slots } = this.selection;
    const { labels } = this.tables.products;
    labels.prefetch(slots);
    for (let each = 0; each < slots.length; each++) {
      const slot = slots[each]!;
      const numbers = labels.values(slot);
      const end = labels.end(slot);
      for (let at = labels.start(slot); at < end; at++) this.count(numbers[at]!, slot);
    }
  }

  /**
   * A product also counts for the categories above its own, but once for each. Most products are
   * in just one, and cannot meet any twice, so those go up the tree together.
   */
  private countCategories(): void {
    const { slots } = this.selection;
    const { categories: tree, products, labels } = this.tables;
    const links = products.categories;
    links.prefetch(slots);
    const soleCounts = this.tables.scratch.zeros(labels.limit);
    const soleCategories: number[] = [];
    for (let each = 0; each < slots.length; each++) {
      const slot = slots[each]!;
      const numbers = links.values(slot);
      const start = links.start(slot);
      const end = links.end(slot);
      if (end - start === 1) {
        if (soleCounts[numbers[start]!]!++ === 0) soleCategories.push(numbers[start]!);
        continue;
      }
      for (let at = start; at < end; at++) {
        let label = numbers[at]!;
        while (label !== 0 && this.count(label, slot)) label = tree.parentOf(label);
      }
    }
    for (const first of soleCategories) {
      for (let label = first; label !== 0; label = tree.parentOf(label))
        this.add(label, soleCounts[first]!);
    }
  }

  /** Only the variants that pass: a size that has sold out is not counted as in stock. */
  private countByVariant(): void {
    const { slots, variants } = this.selection;
    const { options } = this.tables.variants;
    options.prefetch(slots);
    for (let each = 0; each < slots.length; each++) {
      const slot = slots[each]!;
      const numbers = options.values(slot);
      for (let found = variants.find(slot) - 1; found >= 0; found--) {
        for (let at = variants.optionStarts[found]!; numbers[at] !== 0; at++) {
          this.count(numbers[at]!, slot);
        }
      }
    }
  }

  /** False if the product was already counted. */
  private count(label: number, slot: number): boolean {
    if (this.lastCounted[label] === slot + 1) return false;
    this.lastCounted[label] = slot + 1;
    this.add(label, 1);
    return true;
  }

  private add(label: number, count: number): void {
    if (this.counts[label] === 0 && count > 0) this.counted.push(label);
    this.counts[label]! += count;
  }
}
