import { countBits, lowestBitOf, type Bitset } from './bitset.js';
import type { Scratch } from './scratch.js';

/**
 * The products that a query still has in view: a bitset without its empty blocks. Once a word has
 * left few, each further word and filter costs as little. It never changes, and all that is made
 * from it lies in the query's scratch memory.
 */
export class Candidates {
  private constructor(
    /** Two numbers for each block: its place in a bitset, and its bits. */
    readonly blocks: Int32Array,
    private readonly scratch: Scratch,
  ) {}

  /** These have memory of their own, and may be kept. */
  static of({ blocks }: Bitset, scratch: Scratch): Candidates {
    const kept = new Int32Array(2 * blocks.length);
    let length = 0;
    for (let place = 0; place < blocks.length; place++) {
      if (blocks[place] === 0) continue;
      kept[length++] = place;
      kept[length++] = blocks[place]!;
    }
    return new Candidates(kept.subarray(0, length), scratch);
  }

  get blockCount(): number {
    return this.blocks.length / 2;
  }

  get isEmpty(): boolean {
    return this.blocks.length === 0;
  }

  /** Those that the set has. */
  within(set: Bitset): Candidates {
    return this.masked(set.blocks, 0);
  }

  /** Those that the set lacks. */
  outside(set: Bitset): Candidates {
    return this.masked(set.blocks, -1);
  }

  /** The set must have room for every slot. */
  addTo({ blocks: other }: Bitset): void {
    const { blocks } = this;
    for (let at = 0; at < blocks.length; at += 2) other[blocks[at]!]! |= blocks[at + 1]!;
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
    const items = this.scratch.take(this.count());
    let length = 0;
    for (let at = 0; at < blocks.length; at += 2) {
      const first = blocks[at]! << 5;
      for (let bits = blocks[at + 1]!; bits !== 0; bits &= bits - 1) {
        items[length++] = first + lowestBitOf(bits);
      }
    }
    return items;
  }

  /** `flipped` has the bits of the mask that are to be inverted. */
  private masked(mask: Int32Array, flipped: number): Candidates {
    const { blocks, scratch } = this;
    const kept = scratch.take(blocks.length);
    let length = 0;
    for (let at = 0; at < blocks.length; at += 2) {
      const place = blocks[at]!;
      const bits = blocks[at + 1]! & ((place < mask.length ? mask[place]! : 0) ^ flipped);
      // Written in any case, and kept only if it has any: a branch would often be mispredicted.
      kept[length] = place;
      kept[length + 1] = bits;
      length += ((bits | -bits) >>> 31) << 1;
    }
    return new Candidates(scratch.shorten(kept, length), scratch);
  }
}
