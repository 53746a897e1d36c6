import { Bitset } from './bitset.js';

/**
 * An arena for the arrays of one query. The next query uses the same memory, which is then in the
 * processor's cache, and the garbage collector never sees it. Nothing taken may outlive its query.
 */
export class Scratch {
  private memory = new Int32Array(0);
  private used = 0;
  private blocksPerSet = 0;

  /** Begins a query. It has room for a usual one; a larger one allocates the rest. */
  reset(slotLimit: number, labelLimit: number): void {
    this.used = 0;
    this.blocksPerSet = (slotLimit + 31) >> 5;
    const wanted = 32 * this.blocksPerSet + 10 * labelLimit;
    if (this.memory.length < wanted) this.memory = new Int32Array(wanted + (wanted >> 3));
  }

  zeros(length: number): Int32Array {
    if (this.used + length > this.memory.length) return new Int32Array(length);
    this.used += length;
    return this.memory.subarray(this.used - length, this.used).fill(0);
  }

  /** An empty set, with room for every slot. */
  set(): Bitset {
    return new Bitset(this.zeros(this.blocksPerSet));
  }
}
