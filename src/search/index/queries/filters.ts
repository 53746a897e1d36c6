import { Bitset } from '../collections/bitset.js';
import type { Candidates } from '../collections/candidates.js';
import type { Label } from '../tables/labels.js';
import type { Tables } from '../tables/tables.js';
import type { SearchQuery } from '../types.js';
import { VariantFilter } from './variant-filter.js';

/** The products that pass some filters, and the test for those of their variants that do. */
export interface Selection {
  slots: Int32Array;
  variants: VariantFilter;
}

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
    return { slots: variants.narrow(candidates.toArray()), variants };
  }

  private addValues(facet: string, values: string[]): void {
    const labels = values.flatMap((value) => this.tables.labels.find(facet, value) ?? []);
    this.products.set(facet, productsWith(this.tables, labels));
    const numbers = labels.map(({ number }) => number);
    if (isOption(facet)) this.optionLabels.set(facet, numbers);
  }
}

// These give the index's own set where there is one, so the caller must not change it.

export function productsIn({ categories, scratch }: Tables, ids: number[]): Bitset {
  const kept = ids.length === 1 && categories.keptProductsOf(ids[0]!);
  if (kept) return kept;
  const products = scratch.set();
  for (const id of new Set(ids)) categories.addProductsTo(products, id);
  return products;
}

function productsWith({ scratch }: Tables, labels: Label[]): Bitset {
  const sole = labels.length === 1 && labels[0]!.products.slots;
  if (sole instanceof Bitset) return sole;
  const products = scratch.set();
  for (const label of new Set(labels)) label.products.addTo(products);
  return products;
}
