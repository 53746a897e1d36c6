import type { Bitset } from '../collections/bitset.js';
import { PackedTexts } from '../collections/packed-lists.js';
import { SortedList } from '../collections/sorted-list.js';
import { GramFilter } from '../text/gram-filter.js';
import { termsOf } from '../text/words.js';

const BUCKET_BITS = 14;
/** An entry in a bucket is 7 more bits of the SKU's hash, then its product's slot. */
const SLOT_BITS = 24;

/**
 * Each product's SKUs. Nearly every SKU is a term that nothing else has, so in the vocabulary they
 * would take more memory than all the rest. Here they are one text for each product.
 */
export class Skus {
  /** By slot: the terms of its SKUs, a line each. */
  readonly terms: string[] = [];

  private readonly exact = new PackedTexts();
  private readonly grams = new GramFilter();
  /** A hash table from SKU to slot, in 4 bytes a SKU. A Map would take 70. */
  private readonly buckets = new Map<number, SortedList>();

  /** In the order of the product's variants. */
  get(slot: number): string[] {
    const json = slot < this.terms.length ? this.exact.getText(slot) : '[]';
    return JSON.parse(json) as string[];
  }

  /** True if they were others before. */
  set(slot: number, skus: string[]): boolean {
    const before = this.get(slot);
    if (!this.exact.setText(slot, JSON.stringify(skus))) return false;
    for (const sku of before) this.bucketOf(sku).delete(entryOf(sku, slot));
    for (const sku of skus) this.bucketOf(sku).add(entryOf(sku, slot));

    if (before.length > 0) this.grams.delete(slot);
    this.terms[slot] = termsOf(skus.join('\n')).join('\n');
    this.grams.add(slot, this.terms[slot]);
    return true;
  }

  /** Calls back for the variant with this SKU. While a SKU changes hands, two products have it. */
  forVariant(sku: string, visit: (slot: number, position: number) => void): void {
    const bucket = this.bucketOf(sku);
    const first = entryOf(sku, 0);
    const end = bucket.placeOf(first + 2 ** SLOT_BITS);
    for (let at = bucket.placeOf(first); at < end; at++) {
      const slot = bucket.items[at]! - first;
      const position = this.get(slot).indexOf(sku);
      if (position >= 0) visit(slot, position);
    }
  }

  mayContain(word: string): Bitset {
    return this.grams.mayContain(word);
  }

  private bucketOf(sku: string): SortedList {
    const number = hashOf(sku) >>> (32 - BUCKET_BITS);
    let bucket = this.buckets.get(number);
    if (!bucket) this.buckets.set(number, (bucket = new SortedList()));
    return bucket;
  }
}

function entryOf(sku: string, slot: number): number {
  return ((hashOf(sku) & 0x7f) << SLOT_BITS) | slot;
}

function hashOf(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}
