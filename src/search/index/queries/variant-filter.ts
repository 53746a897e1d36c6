import { IN_STOCK, ON_SALE, type Variants } from '../tables/variants.js';
import type { SearchQuery } from '../types.js';

export type VariantConditions = Pick<SearchQuery, 'minPrice' | 'maxPrice' | 'inStock' | 'onSale'>;

/** The conditions that one and the same variant must meet. */
export class VariantFilter {
  readonly acceptsAll: boolean;
  /** Whether it asks more than that a product has one option's value, which postings tell. */
  private readonly narrows: boolean;
  private readonly minPrice: number;
  private readonly maxPrice: number;
  private readonly testedFlags: number;
  private readonly wantedFlags: number;
  /** By label: 1 if a filter on an option accepts it. */
  private readonly isWanted: Uint8Array;
  private readonly optionCount: number;

  /** `options` has, for each option that is filtered, the labels that it accepts. */
  constructor(
    private readonly variants: Variants,
    { minPrice, maxPrice, inStock, onSale }: VariantConditions,
    options: number[][],
    labelLimit: number,
  ) {
    this.minPrice = minPrice ?? -Infinity;
    this.maxPrice = maxPrice ?? Infinity;
    this.testedFlags = flagsOf(inStock !== undefined, onSale !== undefined);
    this.wantedFlags = flagsOf(inStock, onSale);
    this.optionCount = options.length;
    this.isWanted = new Uint8Array(options.length > 0 ? labelLimit : 0);
    for (const labels of options) for (const label of labels) this.isWanted[label] = 1;
    const hasPrice = minPrice !== undefined || maxPrice !== undefined;
    this.narrows = hasPrice || this.testedFlags !== 0 || options.length > 1;
    this.acceptsAll = !this.narrows && options.length === 0;
  }

  /** Of products that have the options' values: those that have such a variant. It overwrites `slots`. */
  narrow(slots: Int32Array): Int32Array {
    if (!this.narrows) return slots;
    let length = 0;
    for (let at = 0; at < slots.length; at++) {
      if (this.next(slots[at]!, 0) >= 0) slots[length++] = slots[at]!;
    }
    return slots.subarray(0, length);
  }

  /** The position of a product's first such variant from `position` on, or -1. */
  next(slot: number, position: number): number {
    const { prices, flags } = this.variants;
    const start = prices.start(slot);
    const count = prices.end(slot) - start;
    if (this.acceptsAll) return position < count ? position : -1;
    for (; position < count; position++) {
      const price = prices.values(slot)[start + position]!;
      if (price < this.minPrice || price > this.maxPrice) continue;
      if ((flags.values(slot)[start + position]! & this.testedFlags) !== this.wantedFlags) continue;
      if (this.optionCount === 0 || this.hasOptions(slot, position, count)) return position;
    }
    return -1;
  }

  /** A variant has one value for each option, so it is enough to count those that are wanted. */
  private hasOptions(slot: number, position: number, variantCount: number): boolean {
    const { options } = this.variants;
    const labels = options.values(slot);
    const width = ((options.end(slot) - options.start(slot)) / variantCount) | 0;
    const start = options.start(slot) + position * width;
    let wanted = 0;
    for (let at = start; at < start + width; at++) wanted += this.isWanted[labels[at]!]!;
    return wanted === this.optionCount;
  }
}

function flagsOf(inStock = false, onSale = false): number {
  return (inStock ? IN_STOCK : 0) | (onSale ? ON_SALE : 0);
}
