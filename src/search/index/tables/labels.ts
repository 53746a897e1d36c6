import { Numbered } from '../collections/numbered.js';
import { Postings } from '../collections/postings.js';
import { termsOf } from '../text/words.js';
import { Vocabulary } from './vocabulary.js';

/** One value of one facet: a vendor, a tag, a category, "Red" of `option.Color`. */
export interface Label {
  number: number;
  facet: string;
  /** For a category, its id. */
  value: string | number;
  /** The words by which it is found. A category has them only while the public sees it. */
  text: string;
  products: Postings;
  /** A category of the public tree, which stays when it has no products. */
  isPublicCategory: boolean;
}

/** The labels that products have. Products refer to them by number, and share their text. */
export class Labels {
  readonly vocabulary = new Vocabulary();

  private readonly labels = new Numbered<Label>();
  private readonly byFacet = new Map<string, Map<Label['value'], Label>>();

  /** Every label's number is below this. None is 0. */
  get limit(): number {
    return this.labels.limit;
  }

  get(number: number): Label {
    return this.labels.get(number);
  }

  find(facet: string, value: Label['value']): Label | undefined {
    return this.byFacet.get(facet)?.get(value);
  }

  /** Those of which any product has a value, and `category` if there is a tree. */
  facets(): string[] {
    return [...this.byFacet.keys()];
  }

  valuesOf(facet: string): Iterable<Label> {
    return this.byFacet.get(facet)?.values() ?? [];
  }

  findOrAdd(facet: string, value: Label['value']): Label {
    return this.find(facet, value) ?? this.add(facet, value);
  }

  setText(label: Label, text: string): void {
    if (label.text === text) return;
    this.vocabulary.replace(label.number, termsOf(label.text), termsOf(text));
    label.text = text;
  }

  /** Records that a product's labels have changed. Either list may have repeats. */
  replace(slot: number, before: number[], after: number[]): void {
    for (const number of after) this.get(number).products.add(slot);
    if (before.length === 0) return;
    const lost = new Set(before);
    for (const number of after) lost.delete(number);
    for (const number of lost) {
      this.get(number).products.delete(slot);
      this.forgetIfUnused(this.get(number));
    }
  }

  forgetIfUnused(label: Label): void {
    if (label.products.length > 0 || label.isPublicCategory) return;
    this.setText(label, '');
    this.labels.delete(label.number);
    const values = this.byFacet.get(label.facet)!;
    values.delete(label.value);
    if (values.size === 0) this.byFacet.delete(label.facet);
  }

  private add(facet: string, value: Label['value']): Label {
    const label = this.labels.add((number) => ({
      number,
      facet,
      value,
      text: '',
      products: new Postings(),
      isPublicCategory: false,
    }));
    if (!this.byFacet.has(facet)) this.byFacet.set(facet, new Map());
    this.byFacet.get(facet)!.set(value, label);
    if (typeof value === 'string') this.setText(label, value);
    return label;
  }
}
