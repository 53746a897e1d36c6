import { BloomFilter } from 'bloomfilter';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CacheCounters } from './cache-counters.js';
import type { CacheClock } from './clock/cache-clock.js';
import type { Stamp } from './clock/stamp.js';
import { currentContext, detached } from './context.js';
import { bucketsOfWholeTable, bucketsRead, tagOf } from './tags.js';

const FALSE_POSITIVE_RATE = 0.001;
const IDS_PER_QUERY = 20_000;
/** The longest that a row which no write announced can be turned away. */
const TTL_MS = 60_000;
/** A short wait for a rebuild keeps a flood of absent ids from slipping through meanwhile. */
const REBUILD_WAIT_MS = 500;
const RETRY_AFTER_MS = 5000;
/** How many absent ids may get past on account of newer writes before a rebuild pays. */
const MAX_OVERRULED = 25;

/** How an {@link IdFilter} reads the ids of its table. */
export interface IdSource {
  count(): Promise<number>;
  /** The lowest ids above `after`, in order. */
  idsAfter(after: number, limit: number): Promise<number[]>;
}

interface BuiltFilter {
  ids: BloomFilter;
  stamp: Stamp;
  expiresAt: number;
  overruled: number;
}

/**
 * Turns away ids that do not exist, before any lock or query.
 *
 * The filter stands for one cached "no such row" for every id that it lacks, all with one stamp.
 * Like any entry, each is void once its tag `table:id` moves. So a new row is never turned away,
 * and creating one needs no rebuild.
 */
export class IdFilter {
  private filter?: BuiltFilter;
  private building?: Promise<unknown>;
  private retryAt = 0;

  constructor(
    private readonly table: string,
    private readonly source: IdSource,
    private readonly clock: CacheClock,
    private readonly counters: CacheCounters,
  ) {}

  /** True if the row certainly does not exist. False if it may, or if we cannot tell. */
  async rulesOut(id: number): Promise<boolean> {
    // The read that follows asks the clock again, and reports its error.
    const need = await this.clock.sync().catch(() => undefined);
    if (need === undefined) return false;
    if (!this.usable(need)) await this.rebuild();
    const filter = this.usable(need);
    if (!filter) return false;

    if (performance.now() > filter.expiresAt - TTL_MS / 5) void this.rebuild();
    if (filter.ids.test(id)) return false;
    const absence = { stamp: filter.stamp, buckets: bucketsRead([tagOf(this.table, id)]) };
    if (!this.clock.accepts(absence, need)) {
      if (++filter.overruled >= MAX_OVERRULED) void this.rebuild();
      return false;
    }
    currentContext().load?.addTags(tagOf(this.table, id));
    this.counters.ruledOut++;
    return true;
  }

  private usable(need: number): BuiltFilter | undefined {
    const { filter } = this;
    if (!filter || performance.now() >= filter.expiresAt) return undefined;
    const whole = { stamp: filter.stamp, buckets: bucketsOfWholeTable(this.table) };
    return this.clock.accepts(whole, need) ? filter : undefined;
  }

  /** Resolves when the rebuild is done, or has taken too long to wait for. */
  private rebuild(): Promise<unknown> | undefined {
    if (performance.now() < this.retryAt) return undefined;
    return (this.building ??= detached(() =>
      Promise.race([
        this.build()
          .catch((error: unknown) => {
            this.retryAt = performance.now() + RETRY_AFTER_MS;
            this.counters.recordFailure({ operation: 'id_filter', prefix: this.table, error });
          })
          .finally(() => (this.building = undefined)),
        sleep(REBUILD_WAIT_MS, undefined, { ref: false }),
      ]),
    ));
  }

  private async build(): Promise<void> {
    const stamp = this.clock.now;
    const expiresAt = performance.now() + TTL_MS;
    const total = await this.source.count();
    const ids = BloomFilter.withTargetError(Math.max(total, 1000), FALSE_POSITIVE_RATE);
    // In pages, so that a large table never stalls the event loop.
    for (let after: number | undefined = -1; after !== undefined;) {
      const page: number[] = await this.source.idsAfter(after, IDS_PER_QUERY);
      for (const id of page) ids.add(id);
      after = page[IDS_PER_QUERY - 1];
    }
    this.filter = { ids, stamp, expiresAt, overruled: 0 };
  }
}
