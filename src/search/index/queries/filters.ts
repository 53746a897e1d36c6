import type { Bitset } from '../collections/bitset.js';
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
    if (query.categoryIds?.length) this.addCategories(query.categoryIds);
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
  select(candidates: Bitset, except?: string): Selection {
    const sets: Bitset[] = [];
    for (const [facet, passing] of this.products) if (facet !== except) sets.push(passing);

    const { inStock, onSale } = this.query;
    const conditions = except === 'price' ? { inStock, onSale } : this.query;
    const options = [...this.optionLabels].filter(([facet]) => facet !== except);
    const variants = new VariantFilter(
      this.tables,
      conditions,
      options.map(([, labels]) => labels),
    );
    return { slots: variants.narrow(candidates.toArray(sets)), variants };
  }

  private addCategories(ids: number[]): void {
    const products = this.tables.scratch.set();
    for (const id of new Set(ids)) this.tables.categories.addProductsTo(products, id);
    this.products.set('category', products);
  }

  private addValues(facet: string, values: string[]): void {
    const labels = values.flatMap((value) => this.tables.labels.find(facet, value) ?? []);
    const products = this.tables.scratch.set();
    for (const label of new Set(labels)) label.products.addTo(products);
    this.products.set(facet, products);
    if (isOption(facet))
      this.optionLabels.set(
        facet,
        labels.map(({ number }) => number),
      );
  }
}
