type Numbers = Uint8Array | Int32Array | Float64Array;

const PAGE_BITS = 8;
const LAST_IN_PAGE = (1 << PAGE_BITS) - 1;
/** More would push each other out of the processor's cache. */
const MAX_PREFETCHED = 5000;

/**
 * A list of numbers for each slot, end to end in typed arrays: 4 bytes of overhead a list, where an
 * array of its own would take over 50. A list that changes its length moves the rest of its page,
 * so there are never gaps to collect, and no change copies more than one page.
 */
export class PackedLists<Values extends Numbers> {
  /** Means nothing, but keeps the compiler from dropping the reads of `prefetch`. */
  fetched = 0;
  private readonly pages: Values[] = [];
  /** By slot: where its list ends in its page. */
  private ends = new Int32Array(0);

  constructor(private readonly allocate: (length: number) => Values) {}

  /** The array that has the slot's list, from `start(slot)` up to `end(slot)`. */
  values(slot: number): Values {
    return this.pages[slot >> PAGE_BITS]!;
  }

  start(slot: number): number {
    return (slot & LAST_IN_PAGE) === 0 ? 0 : this.ends[slot - 1]!;
  }

  end(slot: number): number {
    return this.ends[slot]!;
  }

  at(slot: number, position: number): number | undefined {
    const at = this.start(slot) + position;
    return at < this.end(slot) ? this.values(slot)[at] : undefined;
  }

  lengthOf(slot: number): number {
    return this.end(slot) - this.start(slot);
  }

  /**
   * Has the processor fetch these slots' lists all at once. A loop that works on them would wait
   * for memory at each in turn.
   */
  prefetch(slots: ArrayLike<number>): void {
    if (slots.length > MAX_PREFETCHED) return;
    let found = 0;
    for (let at = 0; at < slots.length; at++) found += this.ends[slots[at]!]! & 1;
    for (let at = 0; at < slots.length; at++) {
      const values = this.values(slots[at]!);
      const start = this.start(slots[at]!);
      if (start < values.length) found += values[start]! & 1;
    }
    this.fetched = found;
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
    while (this.pages.length <= slot >> PAGE_BITS) this.addPage();
    if (this.holds(slot, list)) return false;
    const growth = list.length - this.lengthOf(slot);
    if (growth !== 0) this.moveListsAfter(slot, growth);
    this.values(slot).set(list, this.start(slot));
    return true;
  }

  private holds(slot: number, list: ArrayLike<number>): boolean {
    const values = this.values(slot);
    const start = this.start(slot);
    if (this.lengthOf(slot) !== list.length) return false;
    for (let at = 0; at < list.length; at++) if (values[start + at] !== list[at]) return false;
    return true;
  }

  private addPage(): void {
    // Likely enough for a build, which fills the page slot by slot. The last slot trims it.
    const expected = this.pages.at(-1)?.length ?? 0;
    const pages = this.pages.push(this.allocate(expected + (expected >> 3)));
    if (pages << PAGE_BITS <= this.ends.length) return;
    const ends = new Int32Array((pages + (pages >> 3)) << PAGE_BITS);
    ends.set(this.ends);
    this.ends = ends;
  }

  private moveListsAfter(slot: number, distance: number): void {
    const { ends } = this;
    const values = this.values(slot);
    const last = slot | LAST_IN_PAGE;
    const [end, used] = [ends[slot]!, ends[last]!];
    const needed = used + distance;
    const isMostlyEmpty = distance < 0 && 2 * needed < values.length;
    if (slot === last || needed > values.length || isMostlyEmpty) {
      const spare = slot === last ? 0 : needed >> (end === used ? 1 : 4);
      const page = (this.pages[slot >> PAGE_BITS] = this.allocate(needed + spare));
      page.set(values.subarray(0, this.start(slot)));
      page.set(values.subarray(end, used), end + distance);
    } else if (end < used) {
      values.copyWithin(end + distance, end, used);
    }
    if (end === used) ends.fill(needed, slot, last + 1);
    else for (let at = slot; at <= last; at++) ends[at]! += distance;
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
