type Numbers = Uint8Array | Int32Array | Float64Array;

const PAGE_BITS = 8;
const SLOTS_PER_PAGE = 1 << PAGE_BITS;

interface Page<Values> {
  values: Values;
  /** Where each slot's list begins in `values`, and where the last one ends. */
  starts: Int32Array;
}

/**
 * A list of numbers for each slot, end to end in typed arrays: 4 bytes of overhead a list, where an
 * array of its own would take over 50. A list that changes its length moves the rest of its page,
 * so there are never gaps to collect, and no change copies more than one page.
 */
export class PackedLists<Values extends Numbers> {
  private readonly pages: Page<Values>[] = [];

  constructor(private readonly allocate: (length: number) => Values) {}

  /** The array that has the slot's list, from `start(slot)` up to `end(slot)`. */
  values(slot: number): Values {
    return this.pages[slot >> PAGE_BITS]!.values;
  }

  start(slot: number): number {
    return this.pages[slot >> PAGE_BITS]!.starts[slot & (SLOTS_PER_PAGE - 1)]!;
  }

  end(slot: number): number {
    return this.pages[slot >> PAGE_BITS]!.starts[(slot & (SLOTS_PER_PAGE - 1)) + 1]!;
  }

  /** A copy of the list. */
  get(slot: number): number[] {
    const values = this.values(slot);
    const list: number[] = [];
    for (let at = this.start(slot), end = this.end(slot); at < end; at++) list.push(values[at]!);
    return list;
  }

  /** True if the list was another before. */
  set(slot: number, list: ArrayLike<number>): boolean {
    while (this.pages.length <= slot >> PAGE_BITS) {
      this.pages.push({ values: this.allocate(0), starts: new Int32Array(SLOTS_PER_PAGE + 1) });
    }
    if (this.holds(slot, list)) return false;
    const growth = list.length - (this.end(slot) - this.start(slot));
    if (growth !== 0) this.moveListsAfter(slot, growth);
    this.values(slot).set(list, this.start(slot));
    return true;
  }

  private holds(slot: number, list: ArrayLike<number>): boolean {
    const values = this.values(slot);
    const start = this.start(slot);
    if (this.end(slot) - start !== list.length) return false;
    for (let at = 0; at < list.length; at++) if (values[start + at] !== list[at]) return false;
    return true;
  }

  private moveListsAfter(slot: number, distance: number): void {
    const page = this.pages[slot >> PAGE_BITS]!;
    const { values, starts } = page;
    const end = this.end(slot);
    const used = starts[SLOTS_PER_PAGE]!;
    const needed = used + distance;
    if (needed > values.length || 2 * needed < values.length) {
      page.values = this.allocate(needed + (needed >> 3));
      page.values.set(values.subarray(0, this.start(slot)));
      page.values.set(values.subarray(end, used), end + distance);
    } else if (end < used) {
      values.copyWithin(end + distance, end, used);
    }
    for (let at = (slot & (SLOTS_PER_PAGE - 1)) + 1; at <= SLOTS_PER_PAGE; at++) {
      starts[at]! += distance;
    }
  }
}

/** A text for each slot, in UTF-8, where the garbage collector need not look at it. */
export class PackedTexts extends PackedLists<Buffer> {
  constructor() {
    super((length) => Buffer.alloc(length));
  }

  getText(slot: number): string {
    return this.values(slot).toString('utf8', this.start(slot), this.end(slot));
  }

  setText(slot: number, text: string): boolean {
    return this.set(slot, Buffer.from(text));
  }
}
