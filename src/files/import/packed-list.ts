/** As objects, a file of this size takes 300 MB of heap at worst: when it is all tags. */
const UNPACKED_LIMITS = { bytes: 24 * 1024 * 1024, lines: 150_000 };

const LF = 10;

/** An array or a {@link PackedList}. Its items must not be changed. */
export interface List<Item> extends Iterable<Item> {
  readonly length: number;
  push(item: Item): void;
  at(index: number): Item | undefined;
}

export type NewList = <Item>() => List<Item>;

/** Packing takes a fifth of an import's time, so only a large file's lists are packed. */
export function listsFor(text: Buffer): NewList {
  let lines = 0;
  for (let at = text.indexOf(LF); at >= 0 && lines <= UNPACKED_LIMITS.lines; lines++) {
    at = text.indexOf(LF, at + 1);
  }
  const isLarge = text.length > UNPACKED_LIMITS.bytes || lines > UNPACKED_LIMITS.lines;
  return <Item>(): List<Item> => (isLarge ? new PackedList<Item>() : []);
}

/**
 * A list that keeps its items as JSON, outside the heap. As objects, the products of a large file
 * would take ten times the file's size. A field that is `undefined` comes back absent.
 */
export class PackedList<Item> implements List<Item> {
  private bytes = Buffer.allocUnsafe(16 * 1024);
  /** Item `n` lies between the offsets `n` and `n + 1`. */
  private readonly offsets = [0];

  get length(): number {
    return this.offsets.length - 1;
  }

  push(item: Item): void {
    const json = JSON.stringify(item);
    const start = this.offsets.at(-1)!;
    // UTF-8 takes at most three bytes for each unit of a string.
    const needed = start + 3 * json.length;
    if (needed > this.bytes.length) {
      const larger = Buffer.allocUnsafe(2 * needed);
      this.bytes.copy(larger, 0, 0, start);
      this.bytes = larger;
    }
    this.offsets.push(start + this.bytes.write(json, start));
  }

  at(index: number): Item {
    const json = this.bytes.toString('utf8', this.offsets[index], this.offsets[index + 1]);
    return JSON.parse(json) as Item;
  }

  *[Symbol.iterator](): Generator<Item> {
    for (let index = 0; index < this.length; index++) yield this.at(index);
  }
}
