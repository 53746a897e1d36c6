/** A set of small integers, one bit each. It grows as they are added. */
export class Bitset {
  constructor(public blocks: Int32Array = new Int32Array(0)) {}

  /** An empty set that need not grow for the integers below `size`. */
  static withRoomFor(size: number): Bitset {
    return new Bitset(new Int32Array((size + 31) >> 5));
  }

  /** `items` are in rising order. */
  static of(items: Int32Array): Bitset {
    const set = Bitset.withRoomFor((items.at(-1) ?? 0) + 1);
    for (let at = 0; at < items.length; at++) set.add(items[at]!);
    return set;
  }

  has(item: number): boolean {
    const at = item >> 5;
    return at < this.blocks.length && (this.blocks[at]! & (1 << item)) !== 0;
  }

  add(item: number): void {
    const at = item >> 5;
    if (at >= this.blocks.length) this.grow(at + (at >> 3) + 8);
    this.blocks[at]! |= 1 << item;
  }

  delete(item: number): void {
    if (item >> 5 < this.blocks.length) this.blocks[item >> 5]! &= ~(1 << item);
  }

  /** Adds or deletes. True if that changed the set. */
  set(item: number, isMember: boolean): boolean {
    if (this.has(item) === isMember) return false;
    if (isMember) this.add(item);
    else this.delete(item);
    return true;
  }

  copy(): Bitset {
    return new Bitset(this.blocks.slice());
  }

  /** Changes this set, as `or` and `andNot` do. */
  and({ blocks: other }: Bitset): this {
    const { blocks } = this;
    const shared = Math.min(blocks.length, other.length);
    for (let at = 0; at < shared; at++) blocks[at]! &= other[at]!;
    blocks.fill(0, shared);
    return this;
  }

  andNot({ blocks: other }: Bitset): this {
    const { blocks } = this;
    const shared = Math.min(blocks.length, other.length);
    for (let at = 0; at < shared; at++) blocks[at]! &= ~other[at]!;
    return this;
  }

  or({ blocks: other }: Bitset): this {
    if (other.length > this.blocks.length) this.grow(other.length);
    const { blocks } = this;
    for (let at = 0; at < other.length; at++) blocks[at]! |= other[at]!;
    return this;
  }

  isEmpty(): boolean {
    const { blocks } = this;
    for (let at = 0; at < blocks.length; at++) if (blocks[at] !== 0) return false;
    return true;
  }

  count(): number {
    const { blocks } = this;
    let count = 0;
    for (let at = 0; at < blocks.length; at++)
      if (blocks[at] !== 0) count += countBits(blocks[at]!);
    return count;
  }

  countIn({ blocks: other }: Bitset): number {
    const { blocks } = this;
    const shared = Math.min(blocks.length, other.length);
    let count = 0;
    for (let at = 0; at < shared; at++) count += countBits(blocks[at]! & other[at]!);
    return count;
  }

  /** In rising order. */
  toArray(): Int32Array {
    const { blocks } = this;
    const items = new Int32Array(this.count());
    let length = 0;
    for (let at = 0; at < blocks.length; at++) {
      // `bits & -bits` is the lowest bit that is set, and `bits & (bits - 1)` is the rest.
      for (let bits = blocks[at]!; bits !== 0; bits &= bits - 1) {
        items[length++] = (at << 5) + 31 - Math.clz32(bits & -bits);
      }
    }
    return items;
  }

  private grow(length: number): void {
    const blocks = new Int32Array(length);
    blocks.set(this.blocks);
    this.blocks = blocks;
  }
}

/** Adds neighbouring bits in pairs, then in fours, then in bytes. */
function countBits(bits: number): number {
  const pairs = (bits - ((bits >>> 1) & 0x55555555)) | 0;
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
