import { Scratch } from '../collections/scratch.js';
import { Categories } from './categories.js';
import { Labels } from './labels.js';
import { Names } from './names.js';
import { Products } from './products.js';
import { Skus } from './skus.js';
import { Variants } from './variants.js';

/** All that an index holds. `SearchIndex` writes it, and the queries read it. */
export class Tables {
  readonly scratch = new Scratch();
  readonly products = new Products(this.scratch);
  readonly variants = new Variants();
  readonly skus = new Skus();
  readonly names = new Names();
  readonly labels = new Labels();
  readonly categories = new Categories(this.labels);

  vendorOf(slot: number): string | null {
    const vendor = this.products.vendors.values[slot]!;
    return vendor === 0 ? null : this.labels.get(vendor).text;
  }

  tagsOf(slot: number): string[] {
    const labels = this.products.labels.get(slot).map((number) => this.labels.get(number));
    return labels.filter(({ facet }) => facet === 'tag').map(({ text }) => text);
  }

  /** All of a product's labels but its categories, with repeats. */
  labelsOf(slot: number): number[] {
    const { products, variants } = this;
    return products.labels
      .get(slot)
      .concat(products.vendors.values[slot]!, variants.options.get(slot))
      .filter((label) => label !== 0);
  }
}
