import { setImmediate as nextTurn } from 'node:timers/promises';
import type { CacheClock } from './clock/cache-clock.js';
import type { Stamp } from './clock/stamp.js';
import type { IdSource } from './id-filter.js';
import { bucketOf, bucketsOfWholeTable, bucketsRead, tagOf } from './tags.js';

const IDS_PER_STEP = 20_000;
/** How many numbers may be hashed for each row, and besides. Each takes two bytes. */
const NUMBERS = { perRow: 16, spare: 10_000 };

export interface TableChanges {
  /** Rows that are read from now on reflect every write up to here. */
  stamp: Stamp;
  /** Each id that a write named, and the few that share a bucket with one. Some may have no row. */
  ids: number[];
  /** Any row may have changed besides, as after an import, an invalidation or a restore. */
  isWhole: boolean;
}

/**
 * Works out from the clock alone which rows of a table may have changed.
 *
 * A write to row 7 moves the bucket of the tag `table:7`. The hash cannot be reversed, but ids are
 * small integers, so this keeps the bucket of every number up to the highest id, and looks for those
 * that have moved. It needs no log of changes, and so sees every writer that the cache sees.
 */
export class TableWatch {
  /** By id, whether or not it has a row. */
  private buckets = new Uint16Array(0);
  /** Ids too high for `buckets`. They are read again for each change. */
  private outliers: number[] = [];
  private rowsCovered = 0;
  private readonly bucketsOfAnyRow: number[];

  constructor(
    private readonly table: string,
    private readonly source: IdSource,
    private readonly clock: CacheClock,
  ) {
    this.bucketsOfAnyRow = bucketsRead([tagOf(table)]);
  }

  /** Learns of every write answered before now, and returns the version that a read must respect. */
  sync(): Promise<number> {
    return this.clock.sync();
  }

  /** Whether what was read at `stamp` may answer a read that began at version `need`. */
  accepts(stamp: Stamp, need: number): boolean {
    return this.clock.accepts({ stamp, buckets: this.bucketsOfAnyRow }, need);
  }

  /**
   * Until when, on `performance.now()`, it may answer reads on the word of the last poll. Undefined
   * if that poll shows a change. An earlier answer still holds then, until its own time is up.
   */
  currentUntil(stamp: Stamp): number | undefined {
    const { clock } = this;
    clock.pollAhead(performance.now());
    return this.accepts(stamp, clock.now.version) ? clock.freshUntil : undefined;
  }

  /** With no stamp, the whole table is new. Make one call at a time. */
  async changesSince(since: Stamp | undefined): Promise<TableChanges> {
    const stamp = this.clock.now;
    const vanished = await this.findNewIds();
    if (since?.epoch !== this.clock.now.epoch) return { stamp, ids: vanished, isWhole: true };

    const hasMoved = (bucket: number): boolean => this.clock.versionOf(bucket) > since.version;
    const ids = this.outliers.filter((id) => hasMoved(this.bucketOfRow(id))).concat(vanished);
    const { buckets } = this;
    for (let id = 0; id < buckets.length; id++) if (hasMoved(buckets[id]!)) ids.push(id);
    return { stamp, ids, isWhole: bucketsOfWholeTable(this.table).some(hasMoved) };
  }

  /** Up to `count` numbers above `after`, in order. All of them hold every id that was seen. */
  idsAfter(after: number, count: number): number[] {
    const length = Math.min(count, this.buckets.length - after - 1);
    if (length > 0) return Array.from({ length }, (_, n) => after + 1 + n);
    const first = this.outliers.findIndex((id) => id > after);
    return first < 0 ? [] : this.outliers.slice(first, first + count);
  }

  /** Reads the ids that `buckets` does not cover. Returns the outliers that have lost their row. */
  private async findNewIds(): Promise<number[]> {
    const found: number[] = [];
    for (let after: number | undefined = this.buckets.length - 1; after !== undefined;) {
      const page: number[] = await this.source.idsAfter(after, IDS_PER_STEP);
      found.push(...page);
      after = page[IDS_PER_STEP - 1];
      if (after !== undefined) await nextTurn();
    }
    const limit = NUMBERS.perRow * (this.rowsCovered + found.length) + NUMBERS.spare;
    const covered = found.findLastIndex((id) => id <= limit) + 1;
    if (covered > 0) await this.coverUpTo(found[covered - 1]!);
    this.rowsCovered += covered;

    const stored = new Set(this.outliers.length > 0 ? found : []);
    const vanished = this.outliers.filter((id) => !stored.has(id));
    this.outliers = found.slice(covered);
    return vanished;
  }

  private async coverUpTo(lastId: number): Promise<void> {
    const buckets = new Uint16Array(lastId + 1);
    buckets.set(this.buckets);
    for (let id = this.buckets.length; id <= lastId; id++) {
      buckets[id] = this.bucketOfRow(id);
      if ((id + 1) % IDS_PER_STEP === 0) await nextTurn();
    }
    this.buckets = buckets;
  }

  private bucketOfRow(id: number): number {
    return bucketOf(tagOf(this.table, id));
  }
}
