import { Bitset, lowestBitOf } from '../collections/bitset.js';
import type { Candidates } from '../collections/candidates.js';
import { JOINT_CODE, SPACE_CODE } from './match.js';

const HASH_BITS = 18;
/** More rows than these would rule out next to nothing more. */
const MAX_ROWS_READ = 12;

/**
 * Says which of many numbered texts may contain a word, without reading them. Each n-gram of one to
 * three letters hashes to one of some hundred rows, and a row has a bit for each text with such an
 * n-gram: a Bloom filter for each text, stored by bit. It may name a text wrongly but never misses one.
 */
export class GramFilter {
  /** All rows have as many blocks, of 32 texts each. */
  private rows: Int32Array[];
  private blockCount = 0;
  /** How many texts each row has. */
  private readonly sizes: Int32Array;
  /** The hashes of all n-grams that were ever added. A word with any other needs no scan. */
  private readonly seen = new Bitset();

  /** The number of rows is a power of two, and is the bits that each text takes. */
  constructor(private readonly rowCount: number) {
    this.rows = Array.from({ length: rowCount }, () => new Int32Array(0));
    this.sizes = new Int32Array(rowCount);
  }

  add(number: number, text: string): void {
    const at = number >> 5;
    if (at >= this.blockCount) this.grow(at + (at >> 3) + 1);
    for (const hash of gramsOf(text, 1, 3)) {
      this.seen.add(hash);
      const row = this.rowOf(hash);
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

  mayContain(word: string, among?: Candidates): number[] {
    const numbers: number[] = [];
    const rows = this.rowsNeededFor(word);
    if (!rows) return numbers;
    const [first, second = first, third = first] = rows;
    const check = (at: number, bits: number): void => {
      for (let row = 3; bits !== 0 && row < rows.length; row++) bits &= rows[row]![at]!;
      for (; bits !== 0; bits &= bits - 1) numbers.push((at << 5) + lowestBitOf(bits));
    };
    // Two loops, since a test of `among` in each step would take a large part of the time.
    if (among) {
      const { blocks } = among;
      for (let each = 0; each < blocks.length; each += 2) {
        const at = blocks[each]!;
        const bits = first[at]! & second[at]! & third[at]! & blocks[each + 1]!;
        if (bits !== 0) check(at, bits);
      }
    } else {
      for (let at = 0; at < first.length; at++) {
        const bits = first[at]! & second[at]! & third[at]!;
        if (bits !== 0) check(at, bits);
      }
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
      const rows = this.rowsNeededFor(word.slice(cut(piece), cut(piece + 1) - 1));
      if (!rows) continue;
      const [first, second = first, third = first] = rows;
      for (let at = 0; at < found.length; at++) found[at]! |= first[at]! & second[at]! & third[at]!;
    }
    const letters = this.rarestRows(gramsOf(word, 1, 1));
    const pairs = this.rarestRows(gramsOf(word, 2, 2));
    const numbers: number[] = [];
    for (let at = 0; at < found.length; at++) {
      let bits = found[at]!;
      if (bits !== 0) bits &= ~lackingMoreThan(typos, letters, at);
      if (bits !== 0) bits &= ~lackingMoreThan(3 * typos, pairs, at);
      for (; bits !== 0; bits &= bits - 1) numbers.push((at << 5) + lowestBitOf(bits));
    }
    return numbers;
  }

  /** Undefined if no text can have the word. */
  private rowsNeededFor(word: string): [Int32Array, ...Int32Array[]] | undefined {
    const hashes = gramsOf(word, word.length > 3 ? 2 : 1, 3);
    if (!hashes.every((hash) => this.seen.has(hash))) return undefined;
    return this.rarestRows(hashes) as [Int32Array, ...Int32Array[]];
  }

  /** An insertion sort, which for so few is several times as quick as `sort`. */
  private rarestRows(hashes: number[]): Int32Array[] {
    const { sizes } = this;
    const rows: number[] = [];
    for (const hash of hashes) {
      const row = this.rowOf(hash);
      let at = rows.length;
      for (; at > 0 && sizes[rows[at - 1]!]! > sizes[row]!; at--) rows[at] = rows[at - 1]!;
      rows[at] = row;
      if (rows.length > MAX_ROWS_READ) rows.pop();
    }
    return rows.map((row) => this.rows[row]!);
  }

  private rowOf(hash: number): number {
    return (hash * this.rowCount) >> HASH_BITS;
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

/** The hashes of a text's n-grams of some lengths. They reach across whatever a match can skip. */
function gramsOf(text: string, shortest: 1 | 2, longest: 1 | 2 | 3): number[] {
  const hashes: number[] = [];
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
    if (length >= 1 && shortest === 1) hashes.push(one >>> (32 - HASH_BITS));
    if (length >= 2) hashes.push(two >>> (32 - HASH_BITS));
    if (length >= 3) hashes.push(three >>> (32 - HASH_BITS));
  }
  return hashes;
}

function mix(hash: number, code: number): number {
  return Math.imul(hash ^ (hash >>> 15) ^ code, 0x9e3779b1);
}
