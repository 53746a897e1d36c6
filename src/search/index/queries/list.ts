import { fold } from '../../../catalog/products/fold.js';
import { searchWords } from '../../../catalog/products/listing/filters.js';
import type { Candidates } from '../collections/candidates.js';
import { firstOf, type Order } from '../collections/first-of.js';
import { prefixOf } from '../tables/products.js';
import type { Tables } from '../tables/tables.js';
import { signsIn, wordsOf } from '../text/words.js';
import type { ListPlace, ListRequest } from '../types.js';
import { productsIn } from './filters.js';
import { Matches } from './matches.js';
import { compareName, orderOf } from './orders.js';

/** It gives up on a word such as "-a-", for which most products are candidates and few match. */
const MAX_CHECKED = 4000;

/**
 * A page of `/products`. Its words are stricter than those of a search: punctuation counts, and
 * options, attributes and categories do not. So a search finds the candidates, and only those that
 * would be on the page are read and checked.
 */
export function list(tables: Tables, request: ListRequest): ListPlace[] | null | undefined {
  const { categoryId, sort, count } = request;
  if (categoryId !== undefined && !tables.categories.has(categoryId)) return null;
  const words = searchWords(request.q ?? '');
  const order = orderOf(tables.products, sort, tables.variants.lowestRegularPrices);
  let slots = candidatesOf(tables, request, words).toArray();

  const page: ListPlace[] = [];
  let { after } = request;
  // Each round takes more, in case many candidates fail.
  for (let size = count; size <= Math.max(count, MAX_CHECKED); size *= 4) {
    if (after) slots = slotsAfter(tables, slots, order, after);
    const next = firstOf(slots, size, order);
    for (const slot of next) {
      if (page.length < count && hasWords(tables, slot, words))
        page.push(placeOf(tables, slot, sort));
    }
    if (page.length === count || next.length < size) return page;
    after = placeOf(tables, next.at(-1)!, sort);
  }
  return undefined;
}

function candidatesOf(tables: Tables, { categoryId }: ListRequest, words: string[]): Candidates {
  let candidates = tables.products.searchable;
  if (categoryId !== undefined) candidates = candidates.within(productsIn(tables, [categoryId]));
  const texts = words.flatMap((word) => [
    ...wordsOf(word).map(({ text }) => text),
    ...signsIn(word),
  ]);
  for (const text of new Set(texts)) {
    const matches = new Matches(tables, ['vendor', 'tag']).addWord(text).addSkus(text, candidates);
    candidates = matches.products(candidates);
    if (candidates.isEmpty) break;
  }
  return candidates;
}

function hasWords(tables: Tables, slot: number, words: string[]): boolean {
  if (words.length === 0) return true;
  const name = tables.products.nameKeys.getText(slot);
  const rest = words.filter((word) => !name.includes(word));
  if (rest.length === 0) return true;
  const labels = [tables.vendorOf(slot) ?? '', ...tables.tagsOf(slot)];
  const keywords = fold([...labels, ...tables.skus.get(slot)].join(' '));
  return rest.every((word) => keywords.includes(word));
}

function placeOf(
  { products, variants }: Tables,
  slot: number,
  sort: ListRequest['sort'],
): ListPlace {
  const id = products.ids.values[slot]!;
  if (sort === 'id' || sort === 'newest') return { id };
  if (sort === 'name') return { key: products.nameKeys.getText(slot), id };
  return { key: variants.lowestRegularPrices.values[slot]!, id };
}

/** It overwrites `slots`. */
function slotsAfter(tables: Tables, slots: Int32Array, order: Order, place: ListPlace): Int32Array {
  const { nameKeys, ids } = tables.products;
  const name = typeof place.key === 'string' ? Buffer.from(place.key) : undefined;
  const key = name ? prefixOf(name) : Number(place.key ?? place.id);
  let length = 0;
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at]!;
    const difference =
      order.keys[slot]! - key ||
      (name && compareName(nameKeys, slot, name, 0, name.length)) ||
      ids.values[slot]! - place.id;
    if (order.sign * difference > 0) slots[length++] = slot;
  }
  return slots.subarray(0, length);
}
