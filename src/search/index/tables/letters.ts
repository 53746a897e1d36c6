import { Postings } from '../collections/postings.js';
import { penaltyAt, SPACE_CODE } from '../text/match.js';

/**
 * Which products have each letter in one of their fields. A search box asks that at the first
 * keystroke, and a common letter is in half of all terms: too many to read.
 */
export class Letters {
  /** By character code, and then by the penalty of a match there. */
  private readonly postings = new Map<number, Map<number, Postings>>();

  /** The products that have the letter, by penalty. */
  find(letter: string): Iterable<[number, Postings]> {
    return this.postings.get(letter.charCodeAt(0)) ?? [];
  }

  /** Records that a product's terms have changed. They have a line each. */
  replace(slot: number, before: string, after: string): void {
    for (let at = 0; at < before.length; at++) this.postingsAt(before, at)?.delete(slot);
    for (let at = 0; at < after.length; at++) this.postingsAt(after, at)?.add(slot);
  }

  private postingsAt(terms: string, at: number): Postings | undefined {
    const code = terms.charCodeAt(at);
    if (code <= SPACE_CODE) return undefined;
    let byPenalty = this.postings.get(code);
    if (!byPenalty) this.postings.set(code, (byPenalty = new Map<number, Postings>()));
    const penalty = penaltyAt(terms, at, at + 1);
    let postings = byPenalty.get(penalty);
    if (!postings) byPenalty.set(penalty, (postings = new Postings()));
    return postings;
  }
}
