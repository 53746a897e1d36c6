/** Some products, in whatever form they are kept. */
export interface SlotSet {
  addTo(set: Bitset): void;
}

/** A set of small integers, one bit each. It grows as they are added. */
export class Bitset {
  constructor(public blocks: Int32Array = new Int32Array(0)) {}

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

  /** Adds the first `count` of the items, which are in rising order. */
  addAll(items: ArrayLike<number>, count: number): void {
    // The highest first, so that the rest fit.
    if (count > 0) this.add(items[count - 1]!);
    const { blocks } = this;
    for (let at = 0; at < count; at++) blocks[items[at]! >> 5]! |= 1 << items[at]!;
  }

  addTo(set: Bitset): void {
    const { blocks } = this;
    let { length } = blocks;
    while (length > 0 && blocks[length - 1] === 0) length--;
    if (length > set.blocks.length) set.grow(length);
    const other = set.blocks;
    for (let at = 0; at < length; at++) other[at]! |= blocks[at]!;
  }

  *[Symbol.iterator](): Iterator<number> {
    for (const [place, block] of this.blocks.entries()) {
      for (let bits = block; bits !== 0; bits &= bits - 1) yield (place << 5) + lowestBitOf(bits);
    }
  }

  private grow(length: number): void {
    const blocks = new Int32Array(length);
    blocks.set(this.blocks);
    this.blocks = blocks;
  }
}

/** Its position. `bits & (bits - 1)` is then the rest. */
export function lowestBitOf(bits: number): number {
  return 31 - Math.clz32(bits & -bits);
}

/** Adds neighbouring bits in pairs, then in fours, then in bytes. */
export function countBits(bits: number): number {
  const pairs = (bits - ((bits >>> 1) & 0x55555555)) | 0;
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
