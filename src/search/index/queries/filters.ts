import { Bitset, type SlotSet } from '../collections/bitset.js';
import type { Candidates } from '../collections/candidates.js';
import type { Tables } from '../tables/tables.js';
import type { SearchQuery } from '../types.js';
import { Selection } from './selection.js';
import { VariantFilter } from './variant-filter.js';

export const isOption = (facet: string): boolean => facet.startsWith('option.');

/** The filters of one query, each under the name of its facet. */
export class Filters {
  private readonly products = new Map<string, Bitset>();
  private readonly optionLabels = new Map<string, number[]>();

  constructor(
    private readonly tables: Tables,
    private readonly query: SearchQuery,
  ) {
    if (query.categoryIds?.length)
      this.products.set('category', productsIn(tables, query.categoryIds));
    for (const [facet, values] of Object.entries(query.filters ?? {})) {
      if (values.length > 0) this.addValues(facet, values);
    }
  }

  /** The facets that have a filter. */
  facets(): string[] {
    const hasPrice = this.query.minPrice !== undefined || this.query.maxPrice !== undefined;
    return [...this.products.keys(), ...(hasPrice ? ['price'] : [])];
  }

  /** Leaves out those that no selection has, whichever one filter it goes without. */
  narrow(candidates: Candidates): Candidates {
    return candidates.withinAllButOne([...this.products.values()]);
  }

  /** Applies them all, but for that of the facet `except`. */
  select(candidates: Candidates, except?: string): Selection {
    for (const [facet, passing] of this.products)
      if (facet !== except) candidates = candidates.within(passing);

    const { inStock, onSale } = this.query;
    const conditions = except === 'price' ? { inStock, onSale } : this.query;
    const options = [...this.optionLabels].filter(([facet]) => facet !== except);
    const variants = new VariantFilter(
      this.tables,
      conditions,
      options.map(([, labels]) => labels),
    );
    return new Selection(candidates, variants);
  }

  private addValues(facet: string, values: string[]): void {
    const labels = [...new Set(values)].flatMap(
      (value) => this.tables.labels.find(facet, value) ?? [],
    );
    this.products.set(
      facet,
      unionOf(
        this.tables,
        labels.map(({ products }) => products.slots),
      ),
    );
    const numbers = labels.map(({ number }) => number);
    if (isOption(facet)) this.optionLabels.set(facet, numbers);
  }
}

/** The caller must not change the set. */
export function productsIn(tables: Tables, categoryIds: number[]): Bitset {
  return unionOf(
    tables,
    [...new Set(categoryIds)].flatMap((id) => tables.categories.productsOf(id)),
  );
}

/** It may be one of the index's own sets. */
function unionOf({ scratch }: Tables, sets: SlotSet[]): Bitset {
  if (sets.length === 1 && sets[0] instanceof Bitset) return sets[0];
  const union = scratch.set();
  for (const set of sets) set.addTo(union);
  return union;
}
