import { firstOf, type Order } from '../collections/first-of.js';
import { DEFAULT_FACET_LIMIT, MAX_FILTER_VALUES } from '../limits.js';
import type { Facet, Labels } from '../tables/labels.js';
import type { Tables } from '../tables/tables.js';
import type { FacetValue, SearchQuery } from '../types.js';
import { countLabels } from './label-counts.js';
import type { Selection } from './selection.js';

/** What each of these facets shows of the selected products. One that shows nothing is left out. */
export function facetValuesOf(
  tables: Tables,
  query: SearchQuery,
  selection: Selection,
  names: string[],
): Map<string, FacetValue[]> {
  const { labels } = tables;
  const counted = new Map<Facet, number[]>();
  for (const name of names) {
    const facet = labels.facet(name);
    if (facet) counted.set(facet, []);
  }
  const tally = countLabels(tables, selection, [...counted.keys()]);
  for (const number of tally.numbers()) {
    // Those without a vendor are counted as 0.
    if (number !== 0) counted.get(labels.facetOf(number))?.push(number);
  }

  const { counts } = tally;
  const order = byCount(labels, counts);
  const limit = query.facetLimit ?? DEFAULT_FACET_LIMIT;
  const values = new Map<string, FacetValue[]>();
  for (const [{ name }, numbers] of counted) {
    if (numbers.length === 0) continue;
    const shown = firstOf(numbers, limit, order);
    if (numbers.length > limit) {
      const chosen = chosenIn(tables, query, name).filter((number) => counts[number]! > 0);
      const extra = firstOf(chosen, limit + MAX_FILTER_VALUES, order);
      shown.push(...extra.filter((number) => !shown.includes(number)));
    }
    values.set(
      name,
      shown.map((number) => {
        const { value, text } = labels.get(number);
        const count = counts[number]!;
        return name === 'category' ? { value, name: text, count } : { value, count };
      }),
    );
  }
  return values;
}

/** The most frequent first. Equal counts go by value. */
function byCount(labels: Labels, counts: Int32Array): Order {
  return {
    keys: counts,
    sign: -1,
    tieKeys: labels.valueKeys.values,
    tieSign: 1,
    breakTie: (a, b) => (a === b ? 0 : labels.get(a).value < labels.get(b).value ? -1 : 1),
  };
}

/** What a page must show, however rare: a filter's own values, and a chosen category's children. */
function chosenIn({ labels, categories }: Tables, query: SearchQuery, facet: string): number[] {
  const values =
    facet === 'category'
      ? query.categoryIds?.flatMap((id) => [id, ...categories.childrenOf(id)])
      : query.filters?.[facet];
  return [...new Set<string | number>(values)].flatMap(
    (value) => labels.find(facet, value)?.number ?? [],
  );
}
