import { Bitset } from '../collections/bitset.js';
import { Column } from '../collections/column.js';
import { PackedLists } from '../collections/packed-lists.js';
import type { IndexedVariant } from '../types.js';

/** A variant's flags. One that a sale withholds has stock, but is not in stock. */
export const IN_STOCK = 1;
export const ON_SALE = 2;
const HAS_STOCK = 4;

const NO_PRICE = -Infinity;

/** What sales do to SKUs at this moment. */
export interface SaleTerms {
  prices: ReadonlyMap<string, number>;
  withheld: ReadonlySet<string>;
}

export interface Offer {
  minPrice: number | null;
  maxPrice: number | null;
  compareAtPrice: number | null;
  inStock: boolean;
}

/** The prices, flags and options of each product's variants, in the order of the variants. */
export class Variants {
  /** What a buyer pays now. */
  readonly prices = new PackedLists((length) => new Float64Array(length));
  /** At the same positions as `prices`. */
  readonly flags = new PackedLists((length) => new Uint8Array(length));
  /** The labels of each variant's options, and after each variant a 0. */
  readonly options = new PackedLists((length) => new Int32Array(length));
  /**
   * The products that lack a variant for some combination of their options' values. Any other that
   * has "Red" and has "Small" has them in one variant, so its postings can answer for its variants.
   */
  readonly irregular = new Bitset();
  /** Of each product, or 0 if it has no variants. */
  readonly lowestPrices = new Column(Float64Array);
  readonly highestPrices = new Column(Float64Array);
  readonly lowestRegularPrices = new Column(Float64Array);

  sales: SaleTerms = { prices: new Map(), withheld: new Set() };

  /** At the same positions as `prices`. */
  private readonly regularPrices = new PackedLists((length) => new Float64Array(length));
  /** Empty for a product that has none, as most do. */
  private readonly compareAtPrices = new PackedLists((length) => new Float64Array(length));

  /** True if the lowest regular price was another before. */
  set(slot: number, variants: IndexedVariant[], optionLabels: number[][]): boolean {
    const options: number[] = [];
    for (const labels of optionLabels) options.push(...labels, 0);
    const prices = variants.map(({ price }) => price);
    const compareAt = variants.map(({ compareAtPrice }) => compareAtPrice ?? NO_PRICE);
    this.options.set(slot, options);
    this.irregular.set(slot, !hasEveryCombination(variants, optionLabels));
    this.regularPrices.set(slot, prices);
    this.compareAtPrices.set(slot, compareAt.some((price) => price !== NO_PRICE) ? compareAt : []);
    this.prices.set(slot, prices);
    this.flags.set(
      slot,
      variants.map(({ inStock }) => (inStock ? HAS_STOCK : 0)),
    );

    const isChanged = this.lowestRegularPrices.set(slot, lowestOf(prices));
    variants.forEach(({ sku }, position) => this.applySales(slot, position, sku));
    this.updatePriceRange(slot);
    return isChanged;
  }

  /** True if the variant's stock was otherwise before. */
  setStock(slot: number, position: number, sku: string, hasStock: boolean): boolean {
    const flags = this.flags.values(slot);
    const at = this.flags.start(slot) + position;
    if (Boolean(flags[at]! & HAS_STOCK) === hasStock) return false;
    flags[at]! ^= HAS_STOCK;
    this.applySales(slot, position, sku);
    return true;
  }

  /** Works out a variant's price and flags anew. Call `updatePriceRange` when all are done. */
  applySales(slot: number, position: number, sku: string): void {
    const [regular, compareAt] = this.listPricesOf(slot, position);
    const salePrice = this.sales.prices.get(sku);
    const at = this.prices.start(slot) + position;
    this.prices.values(slot)[at] = salePrice ?? regular;

    const flags = this.flags.values(slot);
    flags[at]! &= HAS_STOCK;
    if (flags[at] && !this.sales.withheld.has(sku)) flags[at] |= IN_STOCK;
    if (salePrice !== undefined || compareAt > regular) flags[at]! |= ON_SALE;
  }

  updatePriceRange(slot: number): void {
    const prices = this.prices.get(slot);
    this.lowestPrices.set(slot, lowestOf(prices));
    this.highestPrices.set(
      slot,
      prices.reduce((a, b) => Math.max(a, b), prices[0] ?? 0),
    );
  }

  /** For `offerOf`. */
  prefetch(slots: number[]): void {
    for (const lists of [this.prices, this.flags, this.regularPrices]) lists.prefetch(slots);
  }

  offerOf(slot: number): Offer {
    const [start, end] = [this.prices.start(slot), this.prices.end(slot)];
    if (start === end)
      return { minPrice: null, maxPrice: null, compareAtPrice: null, inStock: false };
    const flags = this.flags.values(slot);
    let inStock = false;
    for (let at = start; at < end && !inStock; at++) inStock = (flags[at]! & IN_STOCK) !== 0;
    const minPrice = this.lowestPrices.values[slot]!;
    const maxPrice = this.highestPrices.values[slot]!;
    const cheapest = this.prices.values(slot).indexOf(minPrice, start) - start;
    const [regular, compareAt] = this.listPricesOf(slot, cheapest);
    const before = minPrice < regular ? Math.max(regular, compareAt) : compareAt;
    return { minPrice, maxPrice, compareAtPrice: before === NO_PRICE ? null : before, inStock };
  }

  private listPricesOf(slot: number, position: number): [regular: number, compareAt: number] {
    return [
      this.regularPrices.at(slot, position)!,
      this.compareAtPrices.at(slot, position) ?? NO_PRICE,
    ];
  }
}

function lowestOf(prices: number[]): number {
  return prices.reduce((a, b) => Math.min(a, b), prices[0] ?? 0);
}

function hasEveryCombination(variants: IndexedVariant[], optionLabels: number[][]): boolean {
  if (variants.length <= 1) return true;
  const names = Object.keys(variants[0]!.options);
  if (optionLabels.some((labels) => labels.length !== names.length)) return false;
  // Each variant's combination, as a number with one digit for each option.
  const combinations = variants.map(() => 0);
  let possible = 1;
  for (const name of names) {
    const values = new Map<string, number>();
    for (const [at, { options }] of variants.entries()) {
      if (!Object.hasOwn(options, name)) return false;
      const value = options[name]!;
      if (!values.has(value)) values.set(value, values.size);
      combinations[at]! += possible * values.get(value)!;
    }
    possible *= values.size;
  }
  return new Set(combinations).size === possible;
}
