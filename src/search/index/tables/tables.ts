import { Scratch } from '../collections/scratch.js';
import { Categories } from './categories.js';
import { Labels } from './labels.js';
import { Names } from './names.js';
import { Products } from './products.js';
import { Skus } from './skus.js';
import { Variants } from './variants.js';

/** All that an index holds. `SearchIndex` writes it, and the queries read it. */
export class Tables {
  readonly products = new Products();
  readonly variants = new Variants();
  readonly skus = new Skus();
  readonly names = new Names();
  readonly labels = new Labels();
  readonly categories = new Categories(this.labels);
  readonly scratch = new Scratch();

  /** A product's vendor or tags. */
  valuesOf(slot: number, facet: 'vendor' | 'tag'): string[] {
    const values: string[] = [];
    for (const number of this.products.labels.get(slot)) {
      const label = this.labels.get(number);
      if (label.facet === facet) values.push(label.text);
    }
    return values;
  }
}
