import type { Bitset } from './bitset.js';

/** A typed array has half the bytes for each item, but some 200 of its own. */
const LONGEST_PLAIN_ARRAY = 32;
const NONE: number[] = [];

/** A sorted set of integers, such as the products that have a word. */
export class SortedList {
  length = 0;
  items: number[] | Int32Array = NONE;

  add(item: number): void {
    const at = this.placeOf(item);
    if (at < this.length && this.items[at] === item) return;
    if (this.length === this.items.length) this.resize();
    if (at < this.length) this.items.copyWithin(at + 1, at, this.length);
    this.items[at] = item;
    this.length++;
  }

  delete(item: number): void {
    const at = this.placeOf(item);
    if (at === this.length || this.items[at] !== item) return;
    this.items.copyWithin(at, at + 1, this.length--);
    if (2 * this.length < this.items.length) this.resize();
  }

  addTo(set: Bitset): void {
    set.addAll(this.items, this.length);
  }

  /** The set must have room for every item. */
  countIn({ blocks }: Bitset): number {
    const { items, length } = this;
    let count = 0;
    for (let at = 0; at < length; at++) count += (blocks[items[at]! >> 5]! >>> items[at]!) & 1;
    return count;
  }

  /** How many of the items are below this one. */
  placeOf(item: number): number {
    const { items } = this;
    let low = 0;
    let high = this.length;
    // A build adds in rising order.
    if (high === 0 || items[high - 1]! < item) return high;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (items[middle]! < item) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private resize(): void {
    const { items, length } = this;
    const room = length + (length >> 2) + 1;
    this.items = room > LONGEST_PLAIN_ARRAY ? new Int32Array(room) : new Array<number>(room);
    for (let at = 0; at < length; at++) this.items[at] = items[at]!;
  }
}
