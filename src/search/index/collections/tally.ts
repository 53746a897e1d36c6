/**
 * A count for each of many numbers, of which few may be met. It is used again and again, and
 * clearing it costs only as much as was counted.
 */
export class Tally {
  counts = new Int32Array(0);
  /** The numbers with a count, in its first `size` places. */
  private counted = new Int32Array(0);
  private size = 0;
  /** By number: who last counted it with `addOnce`, plus 1. */
  private lastOwners = new Int32Array(0);

  /** Empties it, and makes room for numbers below `limit`. */
  clear(limit: number): this {
    const { counts, counted, lastOwners, size } = this;
    for (let at = 0; at < size; at++) counts[counted[at]!] = lastOwners[counted[at]!] = 0;
    this.size = 0;
    if (limit > counts.length) {
      const length = limit + (limit >> 3);
      this.counts = new Int32Array(length);
      this.counted = new Int32Array(length + 1);
      this.lastOwners = new Int32Array(length);
    }
    return this;
  }

  /** `count` must be above 0. */
  add(number: number, count: number): void {
    const before = this.counts[number]!;
    this.counts[number] = before + count;
    // Written in any case, and kept only if it is new: a branch would often be mispredicted.
    this.counted[this.size] = number;
    this.size += (before - 1) >>> 31;
  }

  /** Adds 1 to the number that a column has for each of these slots. */
  addEach(column: Int32Array, slots: Int32Array): void {
    const { counts, counted } = this;
    let { size } = this;
    for (let at = 0; at < slots.length; at++) {
      const number = column[slots[at]!]!;
      if (counts[number]!++ === 0) counted[size++] = number;
    }
    this.size = size;
  }

  /** Adds 1, unless this owner was the last to do so. True if it did. */
  addOnce(number: number, owner: number): boolean {
    if (this.lastOwners[number] === owner + 1) return false;
    this.lastOwners[number] = owner + 1;
    this.add(number, 1);
    return true;
  }

  /** Those with a count. The array is valid until the next change. */
  numbers(): Int32Array {
    return this.counted.subarray(0, this.size);
  }
}
