import { BloomFilter } from 'bloomfilter';
import { setTimeout as sleep } from 'node:timers/promises';
import { detached } from '../platform/async.js';
import type { Database } from '../platform/database/database.js';
import type { CacheClock } from './cache-clock.js';
import type { CacheCounters } from './cache-counters.js';
import { bucketsOfWholeTable, bucketsRead, tagOf } from './tags.js';

const FALSE_POSITIVE_RATE = 0.001;
const IDS_PER_QUERY = 20_000;
/** The longest that a row which no write announced can be turned away. */
const TTL_MS = 60_000;
/** A short wait for a rebuild keeps a flood of absent ids from slipping through meanwhile. */
const REBUILD_WAIT_MS = 500;
/** How many absent ids may get past on account of newer writes before a rebuild pays. */
const MAX_OVERRULED = 25;

interface Snapshot {
  ids: BloomFilter;
  stamp: number;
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
  private snapshot?: Snapshot;
  private building?: Promise<unknown>;

  constructor(
    private readonly table: string,
    private readonly clock: CacheClock,
    private readonly database: Database,
    private readonly counters: CacheCounters,
  ) {}

  /** True if the row certainly does not exist. False if it may, or if we cannot tell. */
  async rulesOut(id: number): Promise<boolean> {
    const need = await this.clock.sync().catch(() => undefined);
    if (need === undefined) return false;
    if (!this.usable(need)) await this.rebuild();
    const snapshot = this.usable(need);
    if (!snapshot) return false;

    if (performance.now() > snapshot.expiresAt - TTL_MS / 5) void this.rebuild();
    if (snapshot.ids.test(id)) return false;
    const absence = { stamp: snapshot.stamp, buckets: bucketsRead([tagOf(this.table, id)]) };
    if (!this.clock.accepts(absence, need)) {
      if (++snapshot.overruled >= MAX_OVERRULED) void this.rebuild();
      return false;
    }
    this.counters.ruledOut++;
    return true;
  }

  private usable(need: number): Snapshot | undefined {
    const { snapshot } = this;
    if (!snapshot || performance.now() >= snapshot.expiresAt) return undefined;
    const whole = { stamp: snapshot.stamp, buckets: bucketsOfWholeTable(this.table) };
    return this.clock.accepts(whole, need) ? snapshot : undefined;
  }

  /** Resolves when the rebuild is done, or has taken too long to wait for. */
  private rebuild(): Promise<unknown> {
    return (this.building ??= detached(() =>
      Promise.race([
        this.build()
          .catch(() => undefined) // Reads go on without a filter, and meet the error themselves.
          .finally(() => (this.building = undefined)),
        sleep(REBUILD_WAIT_MS, undefined, { ref: false }),
      ]),
    ));
  }

  private async build(): Promise<void> {
    const stamp = this.clock.seen;
    const expiresAt = performance.now() + TTL_MS;
    const [{ total }] = await this.query<[{ total: number }]>('COUNT(*) AS total', '');
    const ids = BloomFilter.withTargetError(Math.max(total, 1000), FALSE_POSITIVE_RATE);
    // In pages, so that a large table never stalls the event loop.
    for (let after: number | undefined = -1; after !== undefined;) {
      const page = `WHERE id > ${after} ORDER BY id LIMIT ${IDS_PER_QUERY}`;
      const rows: { id: number }[] = await this.query('id', page);
      for (const { id } of rows) ids.add(id);
      after = rows[IDS_PER_QUERY - 1]?.id;
    }
    this.snapshot = { ids, stamp, expiresAt, overruled: 0 };
  }

  private query<Rows>(columns: string, rest: string): Promise<Rows> {
    return this.database.read((db) => db.query(`SELECT ${columns} FROM ${this.table} ${rest}`));
  }
}
