import { createHash } from 'node:crypto';
import type { ProductData, Variant } from '../../../catalog/products/product.schemas.js';
import type { Entry, PathEntries } from '../categories/entries.js';
import type { Findings } from '../findings.js';

// In both types, `undefined` means that the file does not say, so the catalog's value stays.

export interface FileVariant extends Partial<Variant> {
  line: number;
  /** Blank if the file gives none. */
  sku: string;
  /** Prices are plain decimals here. They get their digits once the currency is settled. */
  price: string;
  quantity?: number;
}

export interface FileProduct extends Partial<Omit<ProductData, 'categoryIds' | 'variants'>> {
  line: number;
  name: string;
  /** Blank until one is derived, if the file gives none. */
  slug: string;
  /** Set if the file gives no slug: what, beside its name, tells this product from others. */
  identity?: string;
  images: ProductData['images'];
  categories: Entry[];
  variants: FileVariant[];
}

/** Equal for equal options, in whatever order. */
export function optionsKey({ options = {} }: Partial<Variant>): string {
  return JSON.stringify(Object.entries(options).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** What the readers of all product files are given. */
export interface ReadContext {
  findings: Findings;
  /** Gathers the categories that the file names. */
  paths: PathEntries;
  /** For products that name none. */
  currency: string;
}

/** A short suffix that depends on these values alone. */
export function fingerprint(...values: (string | number)[]): string {
  return createHash('sha256').update(values.join('\n')).digest('hex').slice(0, 8);
}

/** Small enough that MySQL never takes the pause between two statements for a frozen client. */
const VARIANTS_PER_BATCH = 2000;

export function* batchesOf(products: FileProduct[]): Generator<FileProduct[]> {
  let start = 0;
  let variants = 0;
  for (const [index, product] of products.entries()) {
    variants += product.variants.length;
    if (variants < VARIANTS_PER_BATCH && index < products.length - 1) continue;
    yield products.slice(start, index + 1);
    start = index + 1;
    variants = 0;
  }
}
