import { isBoundary, JOINT_CODE, NO_MATCH, PENALTY, SPACE_CODE } from './match.js';
import { JOINT } from './words.js';

/** Digits do not count: a number that is one off is another number. */
export function typosAllowedIn(word: string): number {
  const letters = word.match(/\p{L}/gu)?.length ?? 0;
  return letters >= 9 ? 2 : letters >= 5 ? 1 : 0;
}

export interface Correction {
  /** The word of the catalog that may have been meant. */
  word: string;
  penalty: number;
}

/**
 * Finds the words in a term that begin nearly as a mistyped word does. A typo is a letter that is
 * wrong, missing or extra, or two that are swapped (the optimal string alignment distance). The
 * libraries for it compare whole strings, by which "helmt" is too far from "helmets".
 */
export class Corrector {
  /** The last three columns of the table of distances. Entry `i` is for the word's first `i` letters. */
  private readonly older: Int32Array;
  private readonly old: Int32Array;
  private readonly column: Int32Array;
  private readonly letters: number[];

  constructor(
    private readonly word: string,
    private readonly typos: number,
  ) {
    const column = (): Int32Array => new Int32Array(word.length + 1);
    [this.older, this.old, this.column] = [column(), column(), column()];
    this.letters = word.split('').map((letter) => letter.charCodeAt(0));
  }

  correctionsIn(term: string): Correction[] {
    const corrections: Correction[] = [];
    for (let start = 0; start + this.word.length - this.typos <= term.length; start++) {
      if (term.charCodeAt(start) <= SPACE_CODE || !isBoundary(term, start)) continue;
      const correction = this.correctionAt(term, start);
      if (correction) corrections.push(correction);
    }
    return corrections;
  }

  private correctionAt(term: string, start: number): Correction | undefined {
    const { word, typos, letters } = this;
    let { older, old, column } = this;
    for (let i = 0; i <= word.length; i++) old[i] = i;
    let penalty = NO_MATCH;
    let end = start;
    let previous = -1;
    for (let at = start; at < term.length; at++) {
      const code = term.charCodeAt(at);
      if (code === JOINT_CODE) continue;
      let least = (column[0] = old[0]! + 1);
      for (let i = 1; i <= word.length; i++) {
        const letter = letters[i - 1]!;
        let distance = Math.min(
          old[i - 1]! + (letter === code ? 0 : 1),
          old[i]! + 1,
          column[i - 1]! + 1,
        );
        const isSwap = i > 1 && letter === previous && letters[i - 2] === code;
        if (isSwap) distance = Math.min(distance, older[i - 2]! + 1);
        column[i] = distance;
        least = Math.min(least, distance);
      }
      if (least > typos) break;

      const distance = column[word.length]!;
      const here = distance * PENALTY.typo + (isBoundary(term, at + 1) ? 0 : PENALTY.partOfWord);
      if (distance <= typos && here < penalty) [penalty, end] = [here, at + 1];
      const spare = older;
      older = old;
      old = column;
      column = spare;
      previous = code;
    }
    if (penalty === NO_MATCH) return undefined;
    while (!isBoundary(term, end)) end++;
    return { word: term.slice(start, end).replaceAll(JOINT, ''), penalty };
  }
}
