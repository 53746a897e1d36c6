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

  /** Those that are missing from at most one of the sets. */
  withinAllButOne(sets: Bitset[]): Candidates {
    if (sets.length < 2) return this;
    const { blocks, scratch } = this;
    const kept = scratch.take(blocks.length);
    let length = 0;
    for (let at = 0; at < blocks.length; at += 2) {
      const place = blocks[at]!;
      let inAll = blocks[at + 1]!;
      let inAllButOne = inAll;
      for (const { blocks: mask } of sets) {
        const bits = place < mask.length ? mask[place]! : 0;
        inAllButOne = (inAllButOne & bits) | inAll;
        inAll &= bits;
      }
      if (inAllButOne === 0) continue;
      kept[length++] = place;
      kept[length++] = inAllButOne;
    }
    return new Candidates(scratch.shorten(kept, length), scratch);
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
      if (bits === 0) continue;
      kept[length++] = place;
      kept[length++] = bits;
    }
    return new Candidates(scratch.shorten(kept, length), scratch);
  }
}
