import { fromStoredPrice } from '../../../catalog/products/money.js';
import { firstOf } from '../collections/first-of.js';
import type { Tables } from '../tables/tables.js';
import type { Card, SearchQuery, SearchResult } from '../types.js';
import { countFacets } from './facets.js';
import { Filters } from './filters.js';
import { findWords } from './find-words.js';
import type { Matches } from './matches.js';
import { byKeys, orderOf } from './orders.js';

export function search(tables: Tables, query: SearchQuery): SearchResult {
  const filters = new Filters(tables, query);
  const { products, matches, correctedQuery } = findWords(tables, query.q ?? '', filters);
  const result = filters.select(products);

  const { sort, offset, limit } = query;
  const page =
    sort === 'relevance'
      ? mostRelevant(tables, result.slots, matches, query)
      : firstOf(
          result.slots,
          offset + limit,
          orderOf(tables.products, sort, tables.variants.lowestPrices),
          offset,
        );
  tables.products.headings.prefetch(page);
  tables.variants.prefetch(page);

  return {
    total: result.size,
    items: page.map((slot) => cardOf(tables, slot)),
    facets: countFacets(tables, query, {
      result,
      filtered: filters.facets(),
      without: (facet) => filters.select(products, facet),
    }),
    ...(correctedQuery !== undefined && { correctedQuery }),
  };
}

/** It orders places in `slots`, so that its keys lie side by side in memory. */
function mostRelevant(
  { products, scratch }: Tables,
  slots: Int32Array,
  words: Matches[],
  { offset, limit }: SearchQuery,
): number[] {
  if (slots.length < 2) return [...slots].slice(offset, offset + limit);
  const penalties = scratch.zeros(slots.length);
  for (const matches of words) matches.addPenalties(slots, penalties);
  const places = scratch.take(slots.length);
  const ids = new Float64Array(slots.length);
  for (let at = 0; at < slots.length; at++) {
    places[at] = at;
    ids[at] = products.ids.values[slots[at]!]!;
  }
  return firstOf(places, offset + limit, byKeys(ids, penalties), offset).map((at) => slots[at]!);
}

function cardOf(tables: Tables, slot: number): Card {
  const { slug, name, image, currency } = tables.products.headingOf(slot);
  const { minPrice, maxPrice, compareAtPrice, inStock } = tables.variants.offerOf(slot);
  const shown = (price: number | null): string | null =>
    price === null ? null : fromStoredPrice(price, currency);
  return {
    id: tables.products.ids.values[slot]!,
    slug,
    name,
    vendor: tables.vendorOf(slot),
    image,
    currency,
    minPrice: shown(minPrice),
    maxPrice: shown(maxPrice),
    compareAtPrice: shown(compareAtPrice),
    inStock,
  };
}
