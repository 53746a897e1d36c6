import { MAX_FACETS } from '../limits.js';
import type { Tables } from '../tables/tables.js';
import type { Facets, FacetValue, SearchQuery } from '../types.js';
import { facetValuesOf } from './facet-values.js';
import { priceRangeOf } from './price-range.js';
import type { Selection } from './selection.js';

const ALWAYS_IN_ALL = ['category', 'vendor', 'tag', 'price'];

export interface Selections {
  /** What passes every filter. */
  result: Selection;
  /** The facets that have a filter. */
  filtered: string[];
  /** What passes every filter but that of one facet. */
  without: (facet: string) => Selection;
}

/**
 * A facet leaves out its own filter, so that a shopper who has chosen one vendor still sees the
 * others. That takes a pass for each facet with a filter, and one for all the rest.
 */
export function countFacets(tables: Tables, query: SearchQuery, from: Selections): Facets {
  const { facets: wanted = [] } = query;
  if (wanted.length === 0) return {};
  const isFiltered = (facet: string): boolean => from.filtered.includes(facet);
  const isWanted = (facet: string): boolean => wanted === 'all' || wanted.includes(facet);
  const others = (wanted === 'all' ? tables.labels.facetNames() : [...new Set(wanted)]).filter(
    (facet) => facet !== 'price' && !isFiltered(facet),
  );

  const values = facetValuesOf(tables, query, from.result, others);
  for (const facet of from.filtered.filter((each) => each !== 'price' && isWanted(each))) {
    values.set(facet, facetValuesOf(tables, query, from.without(facet), [facet]).get(facet) ?? []);
  }
  const names = wanted === 'all' ? namesOfAll(values, from.filtered) : wanted;
  const facets: Facets = {};
  for (const facet of new Set(names)) {
    if (facet !== 'price') facets[facet] = values.get(facet) ?? [];
    else facets.price = priceRangeOf(tables, isFiltered(facet) ? from.without(facet) : from.result);
  }
  return facets;
}

/** The four that every shop has, those with a filter, and then those with the highest counts. */
function namesOfAll(values: Map<string, FacetValue[]>, filtered: string[]): string[] {
  const sums = [...values].map(([facet, each]) => ({
    facet,
    sum: each.reduce((sum, { count }) => sum + count, 0),
  }));
  sums.sort((a, b) => b.sum - a.sum || (a.facet < b.facet ? -1 : 1));
  const names = new Set([...ALWAYS_IN_ALL, ...filtered, ...sums.map(({ facet }) => facet)]);
  return [...names].slice(0, MAX_FACETS);
}
