import { Bitset } from '../collections/bitset.js';
import type { Candidates } from '../collections/candidates.js';
import type { Scratch } from '../collections/scratch.js';
import type { Tally } from '../collections/tally.js';
import type { Tables } from '../tables/tables.js';
import { IN_STOCK, ON_SALE, type Variants } from '../tables/variants.js';
import type { SearchQuery } from '../types.js';

export type VariantConditions = Pick<SearchQuery, 'minPrice' | 'maxPrice' | 'inStock' | 'onSale'>;

/** The conditions that one and the same variant must meet. */
export class VariantFilter {
  readonly acceptsAll: boolean;
  /** Whether it asks about price, stock or sales, of which postings know nothing. */
  readonly testsOffer: boolean;
  /** Of each variant that `find` last found: its position, and where its labels begin in `options`. */
  readonly positions: number[] = [];

  private readonly optionStarts: number[] = [];
  private readonly testsPrice: boolean;
  private readonly variants: Variants;
  private readonly scratch: Scratch;
  private readonly minPrice: number;
  private readonly maxPrice: number;
  private readonly testedFlags: number;
  private readonly wantedFlags: number;
  /** Those that a filter on an option accepts. */
  private readonly wantedLabels: Bitset;
  private readonly optionCount: number;

  /** `options` has, for each option that is filtered, the labels that it accepts. */
  constructor(
    { variants, labels, scratch }: Tables,
    { minPrice, maxPrice, inStock, onSale }: VariantConditions,
    options: number[][],
  ) {
    this.variants = variants;
    this.scratch = scratch;
    this.minPrice = minPrice ?? -Infinity;
    this.maxPrice = maxPrice ?? Infinity;
    this.testedFlags = flagsOf(inStock !== undefined, onSale !== undefined);
    this.wantedFlags = flagsOf(inStock, onSale);
    this.optionCount = options.length;
    const wanted = new Bitset(scratch.zeros((labels.limit + 31) >> 5));
    for (const labels of options) for (const label of labels) wanted.add(label);
    this.wantedLabels = wanted;
    this.testsPrice = minPrice !== undefined || maxPrice !== undefined;
    this.testsOffer = this.testsPrice || this.testedFlags !== 0;
    this.acceptsAll = !this.testsOffer && options.length === 0;
  }

  /** Of products that have the options' values: those that have a variant that passes. */
  narrow(products: Candidates): Candidates {
    if (!this.testsOffer && this.optionCount < 2) return products;
    const { irregular, options } = this.variants;
    const doubtful = (this.testsOffer ? products : products.within(irregular)).toArray();
    const failed = this.scratch.set();
    options.prefetch(doubtful);
    for (let at = 0; at < doubtful.length; at++) {
      if (this.find(doubtful[at]!, 1) === 0) failed.add(doubtful[at]!);
    }
    return products.outside(failed);
  }

  /** Counts each product once for each option's value that a variant of it has, and passes with. */
  countOptions(slots: Int32Array, tally: Tally): void {
    const { options } = this.variants;
    options.prefetch(slots);
    for (let each = 0; each < slots.length; each++) {
      const slot = slots[each]!;
      const labels = options.values(slot);
      for (let found = this.find(slot) - 1; found >= 0; found--) {
        for (let at = this.optionStarts[found]!; labels[at] !== 0; at++) {
          tally.addOnce(labels[at]!, slot);
        }
      }
    }
  }

  /** Finds up to `most` of a product's variants that pass, and says how many. See `positions`. */
  find(slot: number, most = Infinity): number {
    const { options } = this.variants;
    const labels = options.values(slot);
    const end = options.end(slot);
    let count = 0;
    for (let at = options.start(slot), position = 0; at < end && count < most; at++, position++) {
      const start = at;
      // A variant has one value for each option, so it is enough to count those that are wanted.
      let wanted = 0;
      for (; labels[at] !== 0; at++) if (this.wantedLabels.has(labels[at]!)) wanted++;
      if (wanted < this.optionCount || (this.testsOffer && !this.hasOffer(slot, position)))
        continue;
      this.positions[count] = position;
      this.optionStarts[count++] = start;
    }
    return count;
  }

  private hasOffer(slot: number, position: number): boolean {
    const { prices, flags } = this.variants;
    const at = flags.start(slot) + position;
    if ((flags.values(slot)[at]! & this.testedFlags) !== this.wantedFlags) return false;
    if (!this.testsPrice) return true;
    const price = prices.values(slot)[at]!;
    return price >= this.minPrice && price <= this.maxPrice;
  }
}

function flagsOf(inStock = false, onSale = false): number {
  return (inStock ? IN_STOCK : 0) | (onSale ? ON_SALE : 0);
}
