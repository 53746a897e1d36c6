import { Bitset } from '../collections/bitset.js';
import type { Candidates } from '../collections/candidates.js';
import type { Tally } from '../collections/tally.js';
import type { Facet } from '../tables/labels.js';
import type { Tables } from '../tables/tables.js';
import { isOption } from './filters.js';
import type { Selection } from './selection.js';

// In steps through postings: reading one product's labels, and beginning on one label's postings.
const COST_OF_PRODUCT = 40;
const COST_OF_LABEL = 20;

/**
 * How many of the selected products have each label, of these facets and perhaps of others. The
 * next call uses the same tally.
 */
export function countLabels(tables: Tables, selection: Selection, facets: Facet[]): Tally {
  const tally = tables.scratch.labelTally.clear(tables.labels.limit);
  const options: Facet[] = [];
  const others: Facet[] = [];
  for (const facet of facets) {
    if (facet.name === 'category') countCategories(tables, selection.slots, tally);
    else if (facet.name === 'vendor')
      tally.addEach(tables.products.vendors.values, selection.slots);
    else (isOption(facet.name) ? options : others).push(facet);
  }
  if (options.length > 0) countOptions(tables, selection, options, tally);
  if (others.length === 0) return tally;
  if (isQuickerByLabel(selection, others)) countByLabel(tables, selection.products, others, tally);
  else countByProduct(tables, selection.slots, tally);
  return tally;
}

/** Only of the variants that pass: a size that has sold out is not counted as in stock. */
function countOptions(tables: Tables, selection: Selection, facets: Facet[], tally: Tally): void {
  const { products, variants } = selection;
  const { irregular } = tables.variants;
  if (variants.testsOffer || !isQuickerByLabel(selection, facets)) {
    variants.countOptions(selection.slots, tally);
  } else if (variants.acceptsAll) {
    countByLabel(tables, products, facets, tally);
  } else {
    countByLabel(tables, products.outside(irregular), facets, tally);
    variants.countOptions(products.within(irregular).toArray(), tally);
  }
}

function isQuickerByLabel({ size, products: { blockCount } }: Selection, facets: Facet[]): boolean {
  let left = size * COST_OF_PRODUCT;
  for (const { labels } of facets) left -= labels.size * COST_OF_LABEL;
  for (const { labels } of facets) {
    for (const { products } of labels.values()) {
      left -= products.slots instanceof Bitset ? blockCount : products.length;
      if (left < 0) return false;
    }
  }
  return true;
}

function countByLabel(
  { scratch }: Tables,
  products: Candidates,
  facets: Facet[],
  tally: Tally,
): void {
  let selected: Bitset | undefined;
  for (const { labels } of facets) {
    for (const label of labels.values()) {
      const { slots } = label.products;
      if (!selected && !(slots instanceof Bitset)) products.addTo((selected = scratch.set()));
      const count = slots instanceof Bitset ? products.countIn(slots) : slots.countIn(selected!);
      if (count > 0) tally.add(label.number, count);
    }
  }
}

function countByProduct({ products: { labels } }: Tables, slots: Int32Array, tally: Tally): void {
  labels.prefetch(slots);
  for (let each = 0; each < slots.length; each++) {
    const slot = slots[each]!;
    const numbers = labels.values(slot);
    const end = labels.end(slot);
    for (let at = labels.start(slot); at < end; at++) tally.add(numbers[at]!, 1);
  }
}

/**
 * A product also counts for the categories above its own, but once for each. One that is in a single
 * category, or in two below different roots, cannot meet any twice. Those are counted where they are
 * linked, and then go up the tree together.
 */
function countCategories(tables: Tables, slots: Int32Array, tally: Tally): void {
  const { categories: tree, products, labels, scratch } = tables;
  const linked = scratch.linkTally.clear(labels.limit);
  linked.addEach(products.soleCategories.values, slots);
  const others = slotsWithZero(
    products.soleCategories.values,
    slots,
    scratch.take(linked.counts[0]!),
  );

  const links = products.categories;
  links.prefetch(others);
  for (let each = 0; each < others.length; each++) {
    const slot = others[each]!;
    const numbers = links.values(slot);
    const start = links.start(slot);
    const end = links.end(slot);
    if (end - start === 2 && tree.rootOf(numbers[start]!) !== tree.rootOf(numbers[start + 1]!)) {
      linked.add(numbers[start]!, 1);
      linked.add(numbers[start + 1]!, 1);
      continue;
    }
    for (let at = start; at < end; at++) {
      let label = numbers[at]!;
      while (tree.isPublic(label) && tally.addOnce(label, slot)) label = tree.parentOf(label);
    }
  }
  for (const first of linked.numbers()) {
    for (let label = first; tree.isPublic(label); label = tree.parentOf(label)) {
      tally.add(label, linked.counts[first]!);
    }
  }
}

/** Fills `found`, which is as long as there are such slots. */
function slotsWithZero(column: Int32Array, slots: Int32Array, found: Int32Array): Int32Array {
  for (let at = 0, length = 0; length < found.length; at++) {
    found[length] = slots[at]!;
    length += (column[slots[at]!]! - 1) >>> 31;
  }
  return found;
}
