import { countBits, lowestBitOf, type Bitset } from './bitset.js';

/** Where a new set is gathered, so that its size need not be known first. */
let gathered = new Int32Array(0);

function roomFor(length: number): Int32Array {
  if (gathered.length < length) gathered = new Int32Array(length + (length >> 3));
  return gathered;
}

/**
 * The products that a query still has in view: a bitset without its empty blocks. Once a word has
 * left few, each further word and filter costs as little. It never changes.
 */
export class Candidates {
  /** Two numbers for each block: its place in a bitset, and its bits. */
  private constructor(readonly blocks: Int32Array) {}

  static of({ blocks }: Bitset): Candidates {
    const kept = roomFor(2 * blocks.length);
    let length = 0;
    for (let place = 0; place < blocks.length; place++) {
      if (blocks[place] === 0) continue;
      kept[length++] = place;
      kept[length++] = blocks[place]!;
    }
    return new Candidates(kept.slice(0, length));
  }

  get blockCount(): number {
    return this.blocks.length / 2;
  }

  get isEmpty(): boolean {
    return this.blocks.length === 0;
  }

  /** Those that the set has. */
  within(set: Bitset): Candidates {
    const { blocks } = this;
    const other = set.blocks;
    const kept = roomFor(blocks.length);
    let length = 0;
    for (let at = 0; at < blocks.length && blocks[at]! < other.length; at += 2) {
      const bits = blocks[at + 1]! & other[blocks[at]!]!;
      // Written in any case, and kept only if it has any: a branch would often be mispredicted.
      kept[length] = blocks[at]!;
      kept[length + 1] = bits;
      length += ((bits | -bits) >>> 31) << 1;
    }
    return new Candidates(kept.slice(0, length));
  }

  /** Those that any of the sets has. Each must have room for every slot. */
  withinAny(sets: Bitset[]): Candidates {
    if (sets.length === 0) return new Candidates(new Int32Array(0));
    const { blocks } = this;
    const all = sets.map((set) => set.blocks);
    const [first, second = first, third = first] = all as [Int32Array, ...Int32Array[]];
    const kept = roomFor(blocks.length);
    let length = 0;
    for (let at = 0; at < blocks.length; at += 2) {
      const place = blocks[at]!;
      let bits = first[place]! | second[place]! | third[place]!;
      for (let each = 3; each < all.length; each++) bits |= all[each]![place]!;
      bits &= blocks[at + 1]!;
      kept[length] = place;
      kept[length + 1] = bits;
      length += ((bits | -bits) >>> 31) << 1;
    }
    return new Candidates(kept.slice(0, length));
  }

  count(): number {
    const { blocks } = this;
    let count = 0;
    for (let at = 1; at < blocks.length; at += 2) count += countBits(blocks[at]!);
    return count;
  }

  countIn({ blocks: other }: Bitset): number {
    const { blocks } = this;
    let count = 0;
    for (let at = 0; at < blocks.length && blocks[at]! < other.length; at += 2) {
      count += countBits(blocks[at + 1]! & other[blocks[at]!]!);
    }
    return count;
  }

  /** In rising order. */
  toArray(): Int32Array {
    const { blocks } = this;
    const items = roomFor(32 * this.blockCount);
    let length = 0;
    for (let at = 0; at < blocks.length; at += 2) {
      for (let bits = blocks[at + 1]!; bits !== 0; bits &= bits - 1) {
        items[length++] = (blocks[at]! << 5) + lowestBitOf(bits);
      }
    }
    return items.slice(0, length);
  }
}
