import { fromStoredPrice } from '../../../catalog/products/money.js';
import { Column } from '../collections/column.js';
import { firstOf, type Order } from '../collections/first-of.js';
import type { Tables } from '../tables/tables.js';
import type { Card, SearchQuery, SearchResult } from '../types.js';
import { countFacets } from './facets.js';
import { Filters } from './filters.js';
import { findWords } from './find-words.js';
import type { Matches } from './matches.js';
import { byKeys, orderOf } from './orders.js';

export function search(tables: Tables, query: SearchQuery): SearchResult {
  const { products, matches, correctedQuery } = findWords(tables, query.q ?? '');
  const filters = new Filters(tables, query);
  const result = filters.select(products);

  const { sort, offset, limit } = query;
  const order =
    sort === 'relevance'
      ? byRelevance(tables, result.slots, matches)
      : orderOf(tables.products, sort, tables.variants.lowestPrices);
  const page = firstOf(result.slots, offset + limit, order, offset);

  return {
    total: result.slots.length,
    items: page.map((slot) => cardOf(tables, slot)),
    facets: countFacets(tables, query, {
      result,
      filtered: filters.facets(),
      without: (facet) => filters.select(products, facet),
    }),
    ...(correctedQuery !== undefined && { correctedQuery }),
  };
}

/** Shared by all searches, since each runs to its end before the next begins. */
const penalties = new Column();

function byRelevance({ products }: Tables, slots: Int32Array, words: Matches[]): Order {
  penalties.makeRoomFor(products.limit);
  const sums = penalties.values;
  for (let at = 0; at < slots.length; at++) sums[slots[at]!] = 0;
  for (const matches of words) matches.addPenalties(slots, sums);
  return byKeys(products, sums);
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
    vendor: tables.valuesOf(slot, 'vendor')[0] ?? null,
    image,
    currency,
    minPrice: shown(minPrice),
    maxPrice: shown(maxPrice),
    compareAtPrice: shown(compareAtPrice),
    inStock,
  };
}
