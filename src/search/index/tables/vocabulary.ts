import { Numbered } from '../collections/numbered.js';
import { SortedList } from '../collections/sorted-list.js';
import { GramFilter } from '../text/gram-filter.js';

export interface Term {
  number: number;
  text: string;
  /** The slots of the products, or the numbers of the labels, that have it. */
  owners: SortedList;
}

/** The terms of all names, or of all labels. A term is forgotten when nothing has it any more. */
export class Vocabulary {
  private readonly terms = new Numbered<Term>();
  private readonly byText = new Map<string, Term>();
  private readonly grams = new GramFilter(512);

  get size(): number {
    return this.byText.size;
  }

  /** Records that the terms of a product's name, or of a label, have changed. */
  replace(owner: number, before: string[], after: string[]): void {
    for (const text of before) {
      const term = this.byText.get(text)!;
      term.owners.delete(owner);
      if (term.owners.length === 0) this.forget(term);
    }
    for (const text of after) (this.byText.get(text) ?? this.learn(text)).owners.add(owner);
  }

  countOwners(text: string): number {
    return this.byText.get(text)?.owners.length ?? 0;
  }

  mayContain(word: string): Term[] {
    return this.grams.mayContain(word).map((number) => this.terms.get(number));
  }

  mayNearlyContain(word: string, typos: number): Term[] {
    const terms = this.grams.mayNearlyContain(word, typos).map((number) => this.terms.get(number));
    return terms.filter(({ text }) => text.length >= word.length - typos);
  }

  private learn(text: string): Term {
    const term = this.terms.add((number) => ({ number, text, owners: new SortedList() }));
    this.byText.set(text, term);
    this.grams.add(term.number, text);
    return term;
  }

  private forget({ number, text }: Term): void {
    this.terms.delete(number);
    this.byText.delete(text);
    this.grams.delete(number);
  }
}
