/** Where `toArray` gathers items, so that it need not count them first. */
let gathered = new Int32Array(0);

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

  /** Changes this set, as `or` does. */
  and({ blocks: other }: Bitset): this {
    const { blocks } = this;
    const shared = Math.min(blocks.length, other.length);
    for (let at = 0; at < shared; at++) blocks[at]! &= other[at]!;
    blocks.fill(0, shared);
    return this;
  }

  /** Adds the items of `among` that any of the sets has. It skips where `among` has none. */
  addFrom(sets: Bitset[], among: Bitset): this {
    const { blocks } = this;
    const allowed = among.blocks;
    const length = Math.min(blocks.length, allowed.length);
    for (let at = 0; at < length; at++) {
      if (allowed[at] === 0) continue;
      let bits = 0;
      for (let each = 0; each < sets.length; each++) bits |= sets[each]!.blockAt(at);
      blocks[at]! |= bits & allowed[at]!;
    }
    return this;
  }

  /** The bits of the 32 items from `32 * at`. */
  blockAt(at: number): number {
    return at < this.blocks.length ? this.blocks[at]! : 0;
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

  countIn({ blocks: other }: Bitset): number {
    const { blocks } = this;
    const shared = Math.min(blocks.length, other.length);
    let count = 0;
    for (let at = 0; at < shared; at++) {
      if (blocks[at] !== 0) count += countBits(blocks[at]! & other[at]!);
    }
    return count;
  }

  /** In rising order, those that all the `others` have too. */
  toArray(others: Bitset[] = []): Int32Array {
    const { blocks } = this;
    if (gathered.length < 32 * blocks.length) gathered = new Int32Array(36 * blocks.length);
    const items = gathered;
    let length = 0;
    for (let at = 0; at < blocks.length; at++) {
      let bits = blocks[at]!;
      for (let each = 0; bits !== 0 && each < others.length; each++) {
        bits &= others[each]!.blockAt(at);
      }
      for (; bits !== 0; bits &= bits - 1) items[length++] = (at << 5) + lowestBitOf(bits);
    }
    return items.slice(0, length);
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
function countBits(bits: number): number {
  const pairs = (bits - ((bits >>> 1) & 0x55555555)) | 0;
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
