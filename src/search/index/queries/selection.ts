import type { Candidates } from '../collections/candidates.js';
import type { VariantFilter } from './variant-filter.js';

/** The products that pass some filters, and the test for those of their variants that do. */
export class Selection {
  readonly products: Candidates;
  readonly size: number;
  private listed?: Int32Array;

  constructor(
    candidates: Candidates,
    readonly variants: VariantFilter,
  ) {
    this.products = variants.narrow(candidates);
    this.size = this.products.count();
  }

  /** In rising order. A facet that is counted from its postings never asks for them. */
  get slots(): Int32Array {
    return (this.listed ??= this.products.toArray());
  }
}
