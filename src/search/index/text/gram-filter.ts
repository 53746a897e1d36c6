import { Bitset } from '../collections/bitset.js';
import { JOINT_CODE, SPACE_CODE } from './match.js';

const ROW_BITS = 8;
/** More rows than these would rule out next to nothing more. */
const MAX_ROWS_READ = 12;

/**
 * Says which of many numbered texts may contain a word, without reading them. Each n-gram of one to
 * three letters hashes to one of 256 rows, and a row is the set of the texts that have such an
 * n-gram: a Bloom filter for each text, stored by bit. It takes 32 bytes a text, and may name a
 * text wrongly but never misses one.
 */
export class GramFilter {
  private readonly rows = Array.from({ length: 1 << ROW_BITS }, () => new Bitset());

  add(number: number, text: string): void {
    for (const row of rowsOf(text, 1, 3)) this.rows[row]!.add(number);
  }

  delete(number: number): void {
    for (const row of this.rows) row.delete(number);
  }

  mayContain(word: string): Bitset {
    const rows = new Set([3, 2, 1].flatMap((length) => rowsOf(word, length, length)));
    const [first, ...others] = [...rows].slice(0, MAX_ROWS_READ).map((row) => this.rows[row]!);
    return others.reduce((texts, row) => texts.and(row), first!.copy());
  }

  /** A typo takes at most one letter from a word, and at most three pairs: "abcd" to "acbd". */
  mayNearlyContain(word: string, typos: number, limit: number): Bitset {
    const byLetters = this.inAllBut(typos, rowsOf(word, 1, 1), limit);
    return byLetters.and(this.inAllBut(3 * typos, rowsOf(word, 2, 2), limit));
  }

  /** The numbers below `limit` that at most `spared` of the rows lack. Others may be in it too. */
  private inAllBut(spared: number, rows: number[], limit: number): Bitset {
    // Entry `n` has the texts that at most `n` of the rows so far have lacked.
    const sets = Array.from({ length: spared + 1 }, () => Bitset.withRoomFor(limit));
    for (const set of sets) set.blocks.fill(-1);
    for (const row of [...new Set(rows)].slice(0, MAX_ROWS_READ)) {
      for (let n = spared; n >= 0; n--) {
        sets[n]!.and(this.rows[row]!);
        if (n > 0) sets[n]!.or(sets[n - 1]!);
      }
    }
    return sets[spared]!;
  }
}

/** The rows of a text's n-grams. They reach across whatever a match can skip. */
function rowsOf(text: string, shortest: number, longest: number): number[] {
  const rows: number[] = [];
  let one = 0;
  let two = 0;
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === JOINT_CODE || code === SPACE_CODE) continue;
    length = code < SPACE_CODE ? 0 : length + 1;
    // The hashes of the last three, two and one letters.
    const three = mix(two, code);
    two = mix(one, code);
    one = mix(1, code);
    for (let n = shortest; n <= Math.min(longest, length); n++) {
      rows.push((n === 1 ? one : n === 2 ? two : three) >>> (32 - ROW_BITS));
    }
  }
  return rows;
}

function mix(hash: number, code: number): number {
  return Math.imul(hash ^ (hash >>> 15) ^ code, 0x9e3779b1);
}
