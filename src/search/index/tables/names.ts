import { termsOf } from '../text/words.js';
import { Letters } from './letters.js';
import { Vocabulary } from './vocabulary.js';

/** Finds products by their names. */
export class Names {
  readonly vocabulary = new Vocabulary();
  readonly letters = new Letters();

  replace(slot: number, oldName: string, name: string): void {
    if (oldName === name) return;
    const [before, after] = [termsOf(oldName), termsOf(name)];
    this.vocabulary.replace(slot, before, after);
    this.letters.replace(slot, before.join('\n'), after.join('\n'));
  }
}
