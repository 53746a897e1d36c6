import type { ProductData, Variant } from '../../../catalog/products/product.schemas.js';

// In both types, `undefined` means that the file does not say, so the catalog's value stays.
// Null is a cell that was left blank. Prices are plain decimals until the currency is known.

export interface FileVariant extends Partial<Omit<Variant, 'inventoryPolicy'>> {
  line: number;
  /** Blank if the file gives none. */
  sku: string;
  /** In place of `price` and `compareAtPrice`, as WooCommerce gives them. */
  regularPrice?: string;
  salePrice?: string | null;
  hasBlankPrice?: boolean;
  /** All that the row and its headings say of the currency, such as `€` or `EUR`. */
  currencySigns?: string[];
  /** The file has no names for the `options`, so their values only find the variant. */
  hasUnnamedOptions?: boolean;
  /** These two make the inventory policy. A file may have a column for only one of them. */
  tracked?: boolean;
  backorders?: boolean;
  /** For a new variant, if `tracked` does not say. */
  startsTracked?: boolean;
  quantity?: number;
  /** The row says so, and gives no quantity. */
  isInStock?: boolean;
  /** The row may update a variant, but not add one or change its SKU. */
  updatesOnly?: boolean;
  /** Why the row is not for sale, such as "is disabled". It changes nothing. */
  notForSale?: string;
}

export interface FileProduct extends Partial<Omit<ProductData, 'variants'>> {
  line: number;
  /** A lone row with a name and no slug or type can be either: the catalog tells which. */
  kind: 'product' | 'variant' | 'either';
  /** Set if it cannot become a new product: what to report if the shop does not have it. */
  ifUnknown?: { level: 'warn' | 'error'; message: string };
  /** Without a slug: what tells it from others with its name. */
  distinction?: string;
  /** The name that version 0.1.0 made a slug from, if that was another. */
  formerName?: string;
  /** For a product that has no description. */
  shortDescription?: string;
  /** The names on each path. `categoryIds` only chooses among categories that share a path. */
  categories?: string[][];
  /** Without a column for them, an image keeps its alt text. */
  hasAltTexts?: boolean;
  /** How many options, or attributes, the file has columns for. */
  optionColumns?: number;
  variants: FileVariant[];
}

/** Equal for equal options, in whatever order. */
export function optionsKey({ options = {} }: Partial<Variant>): string {
  return JSON.stringify(Object.entries(options).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function hasOptions({ options = {} }: Partial<Variant>): boolean {
  return Object.keys(options).length > 0;
}

/** The first that is given. Unlike with `??`, null counts. */
export function given<T>(inFile: T | undefined, otherwise: T): T {
  return inFile === undefined ? otherwise : inFile;
}
