import { fold, truncate } from '../../../catalog/products/fold.js';
import { MAX_NAME_LENGTH } from '../../../platform/schemas.js';
import { Bitset } from '../collections/bitset.js';
import { Column } from '../collections/column.js';
import { PackedLists, PackedTexts } from '../collections/packed-lists.js';
import type { IndexedProduct } from '../types.js';

export type Heading = Pick<IndexedProduct, 'slug' | 'name' | 'image' | 'currency'>;
type StoredHeading = [slug: string, name: string, image: string | null, currency: string];

/** As many as a number holds exactly. */
const PREFIX_BYTES = 6;

/**
 * What the index knows of each product as a whole. A product has a slot: a small number, which is
 * its place in every column and set, and goes to another product when it is removed.
 */
export class Products {
  readonly ids = new Column();
  /** The numbers of its labels, but for those of options. */
  readonly labels = new PackedLists((length) => new Int32Array(length));
  /** What names are sorted by, and the first bytes of that as a number. */
  readonly nameKeys = new PackedTexts();
  readonly namePrefixes = new Column();

  readonly all = new Bitset();
  readonly published = new Bitset();
  readonly listed = new Bitset();
  /** Both published and listed. */
  readonly searchable = new Bitset();

  private readonly headings = new PackedTexts();
  private readonly slots = new Map<number, number>();
  private readonly freeSlots: number[] = [];

  get size(): number {
    return this.slots.size;
  }

  /** Every slot is below this. */
  get limit(): number {
    return this.slots.size + this.freeSlots.length;
  }

  slotOf(id: number): number | undefined {
    return this.slots.get(id);
  }

  /** Gives a new product its slot. */
  add(id: number): number {
    const slot = this.freeSlots.pop() ?? this.slots.size;
    this.slots.set(id, slot);
    this.ids.set(slot, id);
    this.all.add(slot);
    return slot;
  }

  delete(slot: number): void {
    this.slots.delete(this.ids.values[slot]!);
    this.all.delete(slot);
    this.freeSlots.push(slot);
  }

  /** True if its name, labels or flags were others before. */
  set(slot: number, product: IndexedProduct, labels: number[]): boolean {
    const { slug, name, image, currency, published, listed } = product;
    const heading: StoredHeading = [slug, name, image, currency];
    this.headings.setText(slot, JSON.stringify(heading));
    this.searchable.set(slot, published && listed);
    const key = Buffer.from(truncate(fold(name), MAX_NAME_LENGTH));
    this.namePrefixes.set(slot, prefixOf(key));
    return [
      this.nameKeys.set(slot, key),
      this.labels.set(slot, labels),
      this.published.set(slot, published),
      this.listed.set(slot, listed),
    ].includes(true);
  }

  headingOf(slot: number): Heading {
    const [slug, name, image, currency] = JSON.parse(this.headings.getText(slot)) as StoredHeading;
    return { slug, name, image, currency };
  }
}

export function prefixOf(key: Buffer): number {
  let prefix = 0;
  for (let at = 0; at < PREFIX_BYTES; at++) prefix = prefix * 256 + (key[at] ?? 0);
  return prefix;
}
