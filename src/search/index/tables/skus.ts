import type { Candidates } from '../collections/candidates.js';
import { PackedLists, PackedTexts } from '../collections/packed-lists.js';
import { SortedList } from '../collections/sorted-list.js';
import { GramFilter } from '../text/gram-filter.js';
import { termsOf } from '../text/words.js';
import { Letters } from './letters.js';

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
  readonly letters = new Letters();

  /** A product's SKUs, end to end. */
  private readonly exact = new PackedTexts();
  /** Two numbers for each variant: its SKU's hash, and where that SKU ends in `exact`. */
  private readonly marks = new PackedLists((length) => new Int32Array(length));
  private readonly grams = new GramFilter(256);
  /** A hash table from SKU to slot, in 4 bytes a SKU. A Map would take 70. */
  private readonly buckets = new Map<number, SortedList>();

  /** In the order of the product's variants. */
  get(slot: number): string[] {
    const count = slot < this.terms.length ? this.marks.lengthOf(slot) / 2 : 0;
    return Array.from({ length: count }, (_, position) => this.skuAt(slot, position));
  }

  /** True if they were others before. */
  set(slot: number, skus: string[]): boolean {
    const before = slot < this.terms.length ? this.marks.get(slot) : [];
    const marks: number[] = [];
    for (const sku of skus) marks.push(hashOf(sku), (marks.at(-1) ?? 0) + Buffer.byteLength(sku));
    const changes = [this.exact.setText(slot, skus.join('')), this.marks.set(slot, marks)];
    if (slot < this.terms.length && !changes.includes(true)) return false;
    for (let at = 0; at < before.length; at += 2) {
      this.bucketOf(before[at]!).delete(entryOf(before[at]!, slot));
    }
    for (let at = 0; at < marks.length; at += 2) {
      this.bucketOf(marks[at]!).add(entryOf(marks[at]!, slot));
    }

    const terms = termsOf(skus.join('\n')).join('\n');
    this.letters.replace(slot, this.terms[slot] ?? '', terms);
    if (before.length > 0) this.grams.delete(slot);
    this.grams.add(slot, terms);
    this.terms[slot] = terms;
    return true;
  }

  /** Calls back for the variant with this SKU. While a SKU changes hands, two products have it. */
  forVariant(sku: string, visit: (slot: number, position: number) => void): void {
    const hash = hashOf(sku);
    const bucket = this.bucketOf(hash);
    const first = entryOf(hash, 0);
    const end = bucket.placeOf(first + 2 ** SLOT_BITS);
    for (let at = bucket.placeOf(first); at < end; at++) {
      const slot = bucket.items[at]! - first;
      const position = this.positionOf(slot, sku, hash);
      if (position >= 0) visit(slot, position);
    }
  }

  mayContain(word: string, among: Candidates): number[] {
    return this.grams.mayContain(word, among);
  }

  /** It compares hashes first, since a product may have thousands of variants. */
  private positionOf(slot: number, sku: string, hash: number): number {
    const marks = this.marks.values(slot);
    const start = this.marks.start(slot);
    const count = this.marks.lengthOf(slot) / 2;
    for (let position = 0; position < count; position++) {
      if (marks[start + 2 * position] === hash && this.skuAt(slot, position) === sku)
        return position;
    }
    return -1;
  }

  private skuAt(slot: number, position: number): string {
    const marks = this.marks.values(slot);
    const at = this.marks.start(slot) + 2 * position;
    const first = this.exact.start(slot);
    const start = position === 0 ? 0 : marks[at - 1]!;
    return this.exact.values(slot).toString('utf8', first + start, first + marks[at + 1]!);
  }

  private bucketOf(hash: number): SortedList {
    const number = hash >>> (32 - BUCKET_BITS);
    let bucket = this.buckets.get(number);
    if (!bucket) this.buckets.set(number, (bucket = new SortedList()));
    return bucket;
  }
}

function entryOf(hash: number, slot: number): number {
  return ((hash & 0x7f) << SLOT_BITS) | slot;
}

function hashOf(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}
