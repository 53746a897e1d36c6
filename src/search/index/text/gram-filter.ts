import { lowestBitOf, type Bitset } from '../collections/bitset.js';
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
    for (const row of rowsOf(text, 1, 3)) {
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

  mayContain(word: string, among?: Bitset): number[] {
    const rows = this.rarestRows(rowsOf(word, 1, 3));
    const [first, second = first, third = first] = rows as [Int32Array, ...Int32Array[]];
    const numbers: number[] = [];
    for (let at = 0; at < first.length; at++) {
      let bits = first[at]! & second[at]! & third[at]!;
      if (bits === 0) continue;
      if (among) bits &= among.blockAt(at);
      for (let row = 3; bits !== 0 && row < rows.length; row++) bits &= rows[row]![at]!;
      for (; bits !== 0; bits &= bits - 1) numbers.push((at << 5) + lowestBitOf(bits));
    }
    return numbers;
  }

  /**
   * Cut the word into one piece more than it has typos, with a letter left out between pieces. No
   * typo, not even a swap, touches two pieces, so the text has one of them as it is. Each typo also
   * costs the text at most one of the word's letters, and three of its pairs of letters.
   */
  mayNearlyContain(word: string, typos: number): number[] {
    const cut = (piece: number): number => Math.floor((piece * (word.length + 1)) / (typos + 1));
    const found = new Int32Array(this.blockCount);
    for (let piece = 0; piece <= typos; piece++) {
      const rows = this.rarestRows(rowsOf(word.slice(cut(piece), cut(piece + 1) - 1), 1, 3));
      const [first, second = first, third = first] = rows as [Int32Array, ...Int32Array[]];
      for (let at = 0; at < found.length; at++) found[at]! |= first[at]! & second[at]! & third[at]!;
    }
    const letters = this.rarestRows(rowsOf(word, 1, 1));
    const pairs = this.rarestRows(rowsOf(word, 2, 2));
    const numbers: number[] = [];
    for (let at = 0; at < found.length; at++) {
      let bits = found[at]!;
      if (bits !== 0) bits &= ~lackingMoreThan(typos, letters, at);
      if (bits !== 0) bits &= ~lackingMoreThan(3 * typos, pairs, at);
      for (; bits !== 0; bits &= bits - 1) numbers.push((at << 5) + lowestBitOf(bits));
    }
    return numbers;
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

/** Of one block, the texts that are missing from more than `most` of the rows. `most` is below 8. */
function lackingMoreThan(most: number, rows: Int32Array[], at: number): number {
  // A counter of three bits for each text, which starts so that it overflows after `most`.
  let ones = -(~most & 1);
  let twos = -((~most >> 1) & 1);
  let fours = -((~most >> 2) & 1);
  let overflown = 0;
  for (let row = 0; row < rows.length; row++) {
    const lacking = ~rows[row]![at]!;
    overflown |= fours & twos & ones & lacking;
    fours ^= twos & ones & lacking;
    twos ^= ones & lacking;
    ones ^= lacking;
  }
  return overflown;
}

/** The rows of a text's n-grams of some lengths. They reach across whatever a match can skip. */
function rowsOf(text: string, shortest: 1 | 2, longest: 1 | 2 | 3): number[] {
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
    if (length >= 1 && shortest === 1) rows.push(one >>> (32 - ROW_BITS));
    if (length >= 2) rows.push(two >>> (32 - ROW_BITS));
    if (length >= 3) rows.push(three >>> (32 - ROW_BITS));
  }
  return rows;
}

function mix(hash: number, code: number): number {
  return Math.imul(hash ^ (hash >>> 15) ^ code, 0x9e3779b1);
}
