import { Bitset } from '../collections/bitset.js';
import { JOINT_CODE, SPACE_CODE } from './match.js';

const ROW_BITS = 8;
const ROWS = 1 << ROW_BITS;
/** More rows than these would rule out next to nothing more. */
const MAX_ROWS_READ = 12;

/**
 * Says which of many numbered texts may contain a word, without reading them. Each n-gram of one to
 * three letters hashes to one of 256 rows, and a row has a bit for each text with such an n-gram:
 * a Bloom filter for each text, stored by bit. It takes 32 bytes a text, and may name a text wrongly
 * but never misses one.
 */
export class GramFilter {
  /** All rows have as many blocks, of 32 texts each. */
  private rows = Array.from({ length: ROWS }, () => new Int32Array(0));
  private blockCount = 0;
  /** How many texts each row has. */
  private readonly sizes = new Int32Array(ROWS);

  add(number: number, text: string): void {
    const at = number >> 5;
    if (at >= this.blockCount) this.grow(at + (at >> 3) + 1);
    for (const row of rowsOf(text, 3)) {
      const blocks = this.rows[row]!;
      if ((blocks[at]! & (1 << number)) === 0) this.sizes[row]!++;
      blocks[at]! |= 1 << number;
    }
  }

  delete(number: number): void {
    this.rows.forEach((blocks, row) => {
      if ((blocks[number >> 5]! & (1 << number)) !== 0) this.sizes[row]!--;
      blocks[number >> 5]! &= ~(1 << number);
    });
  }

  mayContain(word: string): Bitset {
    const found = new Int32Array(this.blockCount);
    this.addCandidates(word, found);
    return new Bitset(found);
  }

  /**
   * Cut the word into one piece more than it has typos, with a letter left out between pieces. No
   * typo, not even a swap, touches two pieces, so the text has one of them as it is. It also has
   * all the word's letters, but for one a typo. It allows for one typo or two.
   */
  mayNearlyContain(word: string, typos: number): Bitset {
    const found = new Int32Array(this.blockCount);
    const cut = (piece: number): number => Math.floor((piece * (word.length + 1)) / (typos + 1));
    for (let piece = 0; piece <= typos; piece++) {
      this.addCandidates(word.slice(cut(piece), cut(piece + 1) - 1), found);
    }
    const letters = this.rarestRows(rowsOf(word, 1));
    for (let at = 0; at < found.length; at++) {
      if (found[at] === 0) continue;
      // The texts that lack at least one, two and three of the letters.
      let one = 0;
      let two = 0;
      let three = 0;
      for (let letter = 0; letter < letters.length; letter++) {
        const lacking = ~letters[letter]![at]!;
        three |= two & lacking;
        two |= one & lacking;
        one |= lacking;
      }
      found[at]! &= ~(typos === 1 ? two : three);
    }
    return new Bitset(found);
  }

  private addCandidates(word: string, found: Int32Array): void {
    const rows = this.rarestRows(rowsOf(word, 3));
    const first = rows[0]!;
    const second = rows[1] ?? first;
    const third = rows[2] ?? first;
    for (let at = 0; at < found.length; at++) {
      let bits = first[at]! & second[at]! & third[at]!;
      for (let row = 3; bits !== 0 && row < rows.length; row++) bits &= rows[row]![at]!;
      if (bits !== 0) found[at]! |= bits;
    }
  }

  private rarestRows(rows: number[]): Int32Array[] {
    const sorted = [...new Set(rows)].sort((a, b) => this.sizes[a]! - this.sizes[b]!);
    return sorted.slice(0, MAX_ROWS_READ).map((row) => this.rows[row]!);
  }

  private grow(blockCount: number): void {
    this.blockCount = blockCount;
    this.rows = this.rows.map((blocks) => {
      const longer = new Int32Array(blockCount);
      longer.set(blocks);
      return longer;
    });
  }
}

/** The rows of a text's n-grams, up to a length. They reach across whatever a match can skip. */
function rowsOf(text: string, longest: 1 | 3): number[] {
  const rows: number[] = [];
  let one = 0;
  let two = 0;
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === JOINT_CODE || code === SPACE_CODE) continue;
    length = code < SPACE_CODE ? 0 : Math.min(length + 1, longest);
    // The hashes of the last three, two and one letters.
    const three = mix(two, code);
    two = mix(one, code);
    one = mix(1, code);
    if (length >= 1) rows.push(one >>> (32 - ROW_BITS));
    if (length >= 2) rows.push(two >>> (32 - ROW_BITS));
    if (length >= 3) rows.push(three >>> (32 - ROW_BITS));
  }
  return rows;
}

function mix(hash: number, code: number): number {
  return Math.imul(hash ^ (hash >>> 15) ^ code, 0x9e3779b1);
}
