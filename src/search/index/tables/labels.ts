import { Column } from '../collections/column.js';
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
  /** The terms of `text`, a line each. */
  terms: string;
  products: Postings;
  /** A category of the public tree, which stays when it has no products. */
  isPublicCategory: boolean;
}

export interface Facet {
  name: string;
  /** By value. There is at least one. */
  labels: Map<Label['value'], Label>;
}

/** As many as a number holds exactly. */
const KEY_CHARACTERS = 3;

/** The labels that products have. Products refer to them by number, and share their text. */
export class Labels {
  readonly vocabulary = new Vocabulary();
  /** By label: a number that sorts as its value does, though different values may share one. */
  readonly valueKeys = new Column(Float64Array);

  private readonly labels = new Numbered<Label>();
  private readonly byFacet = new Map<string, Facet>();
  /** By label. Counting reads it for thousands, and the labels themselves lie all over the heap. */
  private readonly facetsOfLabels: Facet[] = [];

  /** Every label's number is below this. None is 0. */
  get limit(): number {
    return this.labels.limit;
  }

  get(number: number): Label {
    return this.labels.get(number);
  }

  find(facet: string, value: Label['value']): Label | undefined {
    return this.byFacet.get(facet)?.labels.get(value);
  }

  /** Those of which any product has a value, and `category` if there is a tree. */
  facetNames(): string[] {
    return [...this.byFacet.keys()];
  }

  facet(name: string): Facet | undefined {
    return this.byFacet.get(name);
  }

  facetOf(number: number): Facet {
    return this.facetsOfLabels[number]!;
  }

  findOrAdd(facet: string, value: Label['value']): Label {
    return this.find(facet, value) ?? this.add(facet, value);
  }

  setText(label: Label, text: string): void {
    if (label.text === text) return;
    const terms = termsOf(text);
    this.vocabulary.replace(label.number, termsOf(label.text), terms);
    label.text = text;
    label.terms = terms.join('\n');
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
    const { labels } = this.facetOf(label.number);
    labels.delete(label.value);
    if (labels.size === 0) this.byFacet.delete(label.facet);
  }

  private add(name: string, value: Label['value']): Label {
    const facet: Facet = this.byFacet.get(name) ?? { name, labels: new Map() };
    const label = this.labels.add((number) => ({
      number,
      facet: facet.name,
      value,
      text: '',
      terms: '',
      products: new Postings(),
      isPublicCategory: false,
    }));
    this.byFacet.set(name, facet);
    facet.labels.set(value, label);
    this.facetsOfLabels[label.number] = facet;
    this.valueKeys.set(label.number, keyOf(value));
    if (typeof value === 'string') this.setText(label, value);
    return label;
  }
}

function keyOf(value: Label['value']): number {
  if (typeof value === 'number') return value;
  let key = 0;
  for (let at = 0; at < KEY_CHARACTERS; at++) key = key * 0x10000 + (value.charCodeAt(at) || 0);
  return key;
}
