import type { Bitset } from '../collections/bitset.js';
import { Numbered } from '../collections/numbered.js';
import { SortedList } from '../collections/sorted-list.js';
import { GramFilter } from '../text/gram-filter.js';
import { termsOf } from '../text/words.js';

export interface Term {
  number: number;
  text: string;
  /** The slots of the products that have it in their name. */
  names: SortedList;
  /** The numbers of the labels that have it. */
  labels: SortedList;
}

/** The terms of all names and labels. A term is forgotten when nothing has it any more. */
export class Vocabulary {
  private readonly terms = new Numbered<Term>();
  private readonly byText = new Map<string, Term>();
  private readonly grams = new GramFilter();

  get size(): number {
    return this.byText.size;
  }

  /** Records that the text of a product's name, or of a label, has changed. */
  replace(kind: 'names' | 'labels', owner: number, before: string, after: string): void {
    if (before === after) return;
    for (const text of before ? termsOf(before) : []) {
      const term = this.byText.get(text)!;
      term[kind].delete(owner);
      if (term.names.length + term.labels.length === 0) this.forget(term);
    }
    for (const text of termsOf(after)) (this.byText.get(text) ?? this.learn(text))[kind].add(owner);
  }

  mayContain(word: string): Term[] {
    return this.termsIn(this.grams.mayContain(word));
  }

  mayNearlyContain(word: string, typos: number): Term[] {
    return this.termsIn(this.grams.mayNearlyContain(word, typos));
  }

  private termsIn(numbers: Bitset): Term[] {
    const terms: Term[] = [];
    for (const number of numbers.toArray()) terms.push(this.terms.get(number));
    return terms;
  }

  private learn(text: string): Term {
    const term = this.terms.add((number) => ({
      number,
      text,
      names: new SortedList(),
      labels: new SortedList(),
    }));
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
