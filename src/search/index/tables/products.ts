import { fold, truncate } from '../../../catalog/products/fold.js';
import { MAX_NAME_LENGTH } from '../../../platform/schemas.js';
import { Bitset } from '../collections/bitset.js';
import { Candidates } from '../collections/candidates.js';
import { Column } from '../collections/column.js';
import { PackedLists, PackedTexts } from '../collections/packed-lists.js';
import type { Scratch } from '../collections/scratch.js';
import type { IndexedProduct } from '../types.js';

export type Heading = Pick<IndexedProduct, 'slug' | 'name' | 'image' | 'currency'>;
/** `shared` is how many characters were cut from the image's start. */
type StoredHeading = [
  slug: string,
  name: string,
  currency: string,
  shared: number,
  image: string | null,
];

/** A product's own labels, as `Products` keeps them. */
export interface ProductLabels {
  vendor: number;
  labels: number[];
  categories: number[];
}

/** As many as a number holds exactly. */
const PREFIX_BYTES = 6;

/**
 * What the index knows of each product as a whole. A product has a slot: a small number, which is
 * its place in every column and set, and goes to another product when it is removed.
 */
export class Products {
  readonly ids = new Column(Float64Array);
  /** The label of its vendor, or 0. */
  readonly vendors = new Column(Int32Array);
  /** The labels of its tags and attributes, each once. */
  readonly labels = new PackedLists((length) => new Int32Array(length));
  /** The labels of the categories that it is linked to. */
  readonly categories = new PackedLists((length) => new Int32Array(length));
  /** The label of its category if it has just one, or 0. It is quicker to count than a list. */
  readonly soleCategories = new Column(Int32Array);
  /** What names are sorted by, and the first bytes of that as a number. */
  readonly nameKeys = new PackedTexts();
  readonly namePrefixes = new Column(Float64Array);
  readonly headings = new PackedTexts();

  private readonly isSearchable = new Bitset();
  /** A shop's images mostly begin alike, so each is stored without what it shares with the first. */
  private firstImage = '';
  private searchableNow?: Candidates;
  private readonly slots = new Map<number, number>();
  private readonly freeSlots: number[] = [];

  constructor(private readonly scratch: Scratch) {}

  get size(): number {
    return this.slots.size;
  }

  /** Every slot is below this. */
  get limit(): number {
    return this.slots.size + this.freeSlots.length;
  }

  /** Both published and listed. */
  get searchable(): Candidates {
    return (this.searchableNow ??= Candidates.of(this.isSearchable, this.scratch));
  }

  slotOf(id: number): number | undefined {
    return this.slots.get(id);
  }

  /** Gives a new product its slot. */
  add(id: number): number {
    const slot = this.freeSlots.pop() ?? this.slots.size;
    this.slots.set(id, slot);
    this.ids.set(slot, id);
    return slot;
  }

  delete(slot: number): void {
    this.slots.delete(this.ids.values[slot]!);
    this.freeSlots.push(slot);
  }

  /** True if its name, labels or being searchable have changed. */
  set(
    slot: number,
    product: IndexedProduct,
    { vendor, labels, categories }: ProductLabels,
  ): boolean {
    const { slug, name, image, currency, published, listed } = product;
    this.firstImage ||= image ?? '';
    let shared = 0;
    while (image && shared < image.length && image[shared] === this.firstImage[shared]) shared++;
    const heading: StoredHeading = [slug, name, currency, shared, image && image.slice(shared)];
    this.headings.setText(slot, JSON.stringify(heading));
    const key = Buffer.from(truncate(fold(name), MAX_NAME_LENGTH));
    this.namePrefixes.set(slot, prefixOf(key));
    this.soleCategories.set(slot, categories.length === 1 ? categories[0]! : 0);
    const isToggled = this.isSearchable.set(slot, published && listed);
    if (isToggled) this.searchableNow = undefined;
    return [
      this.nameKeys.set(slot, key),
      this.vendors.set(slot, vendor),
      this.labels.set(slot, labels),
      this.categories.set(slot, categories),
      isToggled,
    ].includes(true);
  }

  headingOf(slot: number): Heading {
    const stored = JSON.parse(this.headings.getText(slot)) as StoredHeading;
    const [slug, name, currency, shared, rest] = stored;
    const image = rest === null ? null : this.firstImage.slice(0, shared) + rest;
    return { slug, name, image, currency };
  }
}

export function prefixOf(key: Buffer): number {
  let prefix = 0;
  for (let at = 0; at < PREFIX_BYTES; at++) prefix = prefix * 256 + (key[at] ?? 0);
  return prefix;
}
