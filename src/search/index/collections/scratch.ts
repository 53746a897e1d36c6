import { Bitset } from './bitset.js';
import { Tally } from './tally.js';

/**
 * An arena for the arrays of one query. The next query uses the same memory, which is then in the
 * processor's cache, and the garbage collector never sees it. Nothing taken may outlive its query.
 */
export class Scratch {
  /** For the counts of facets, and for those of the categories that products are linked to. */
  readonly labelTally = new Tally();
  readonly linkTally = new Tally();

  private memory = new Int32Array(0);
  private used = 0;
  private last?: Int32Array;
  private blocksPerSet = 0;

  /** Begins a query. It has room for a usual one; a larger one allocates the rest. */
  reset(slotLimit: number, labelLimit: number): void {
    this.used = 0;
    this.blocksPerSet = (slotLimit + 31) >> 5;
    const wanted = 48 * this.blocksPerSet + labelLimit;
    if (this.memory.length < wanted) this.memory = new Int32Array(wanted + (wanted >> 3));
  }

  /** It has whatever an earlier query left there. */
  take(length: number): Int32Array {
    if (this.used + length > this.memory.length) return new Int32Array(length);
    this.used += length;
    return (this.last = this.memory.subarray(this.used - length, this.used));
  }

  /** The start of an array. If that was the last one taken, the rest is free again. */
  shorten(array: Int32Array, length: number): Int32Array {
    if (array === this.last) this.used -= array.length - length;
    return array.subarray(0, length);
  }

  zeros(length: number): Int32Array {
    return this.take(length).fill(0);
  }

  /** An empty set, with room for every slot. */
  set(): Bitset {
    return new Bitset(this.zeros(this.blocksPerSet));
  }
}
