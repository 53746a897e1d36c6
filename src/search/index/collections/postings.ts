import { Bitset } from './bitset.js';
import { SortedList } from './sorted-list.js';

const SHORTEST_BITSET = 256;

/**
 * The slots of the products that have a label or a letter. They are a list while they are few, and a bitset
 * once that is smaller: from one product in 32, as with a colour or a size.
 */
export class Postings {
  length = 0;
  /** To read, but not to change. */
  slots: SortedList | Bitset = new SortedList();

  add(slot: number): void {
    const { slots } = this;
    if (slots instanceof Bitset) {
      if (slots.set(slot, true)) this.length++;
    } else {
      slots.add(slot);
      this.length = slots.length;
    }
    this.chooseForm();
  }

  delete(slot: number): void {
    const { slots } = this;
    if (slots instanceof Bitset) {
      if (slots.set(slot, false)) this.length--;
    } else {
      slots.delete(slot);
      this.length = slots.length;
    }
    this.chooseForm();
  }

  addTo(set: Bitset): void {
    this.slots.addTo(set);
  }

  /** The two thresholds are apart, so that it does not change back and forth. */
  private chooseForm(): void {
    const { slots, length } = this;
    if (slots instanceof SortedList) {
      if (length < SHORTEST_BITSET || 32 * length < slots.items[length - 1]!) return;
      slots.addTo((this.slots = new Bitset()));
    } else if (2 * length < slots.blocks.length) {
      this.slots = new SortedList();
      for (const slot of slots) this.slots.add(slot);
    }
  }
}
