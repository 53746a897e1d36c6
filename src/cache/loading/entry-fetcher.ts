import { Inject, Injectable } from '@nestjs/common';
import { CacheCounters } from '../cache-counters.js';
import type { CacheRead, Loader } from '../cache-policy.js';
import { Cached } from '../cached.js';
import { CacheClock } from '../clock/cache-clock.js';
import { withDeadline } from '../deadline.js';
import { CacheTimeoutError } from '../errors.js';
import { CACHE_CONFIG, CACHE_LOCKS, type CacheConfig, type CacheLocks } from '../options.js';
import type { Form } from '../payload.js';
import { runInContext } from '../context.js';
import type { Entry } from '../tiers/entry.js';
import { MemoryTier } from '../tiers/memory-tier.js';
import { RedisTier, type SharedEntry } from '../tiers/redis-tier.js';
import { backOff, lifetimeOf } from './lifetime.js';
import { LoadSlots } from './load-slots.js';
import { Load } from './load.js';
import { Singleflight, type Flight } from './singleflight.js';

/** After a dead loader's lease, a waiter gives it this much longer, and then loads without the lock. */
const LOCK_GRACE_MS = 1000;
/** A load is given up after this many read timeouts. Until then, each new reader joins it. */
const LOAD_TIMEOUT_FACTOR = 8;
/** No clock has this epoch, so an entry that has it is never current. */
const UNKNOWN_EPOCH = -1;

/** One read that memory could not answer. */
export interface Miss {
  key: string;
  read: CacheRead;
  loader: Loader<unknown>;
  form: Form;
}

export interface Fetched {
  entry: Entry;
  source: 'shared' | 'database' | 'joined';
}

/** Up to when an entry in Redis will do: a refresh has no use for one that is itself due. */
type Until = 'expiresAt' | 'refreshAt';

/**
 * Fills memory from Redis or the database, and prevents a stampede: the readers of a key in this
 * process share one flight, and the flights of all replicas share one lock.
 */
@Injectable()
export class EntryFetcher {
  private readonly flights = new Singleflight<Fetched>();
  private readonly slots: LoadSlots;

  constructor(
    @Inject(CACHE_CONFIG) private readonly config: CacheConfig,
    @Inject(CACHE_LOCKS) private readonly locks: CacheLocks,
    private readonly clock: CacheClock,
    private readonly memory: MemoryTier,
    private readonly redis: RedisTier,
    private readonly counters: CacheCounters,
  ) {
    this.slots = new LoadSlots(config.maxLoads);
  }

  /**
   * An entry that may answer a read which begins now, at version `need`. A flight that is already
   * under way may not have one:
   *
   * 1. The flight reads the old row.
   * 2. A write changes the row and is answered, or the row's validity ends.
   * 3. This read begins and joins the flight, which then returns the old row.
   *
   * The read then needs another flight, which starts after step 2.
   */
  async fetch(miss: Miss, need: number, signal: AbortSignal): Promise<Fetched> {
    const beganAt = performance.now();
    for (;;) {
      signal.throwIfAborted();
      const flight = this.flights.get(miss.key);
      if (!flight) return this.start(miss, 'expiresAt').wait(signal);
      const { entry, source } = await flight.wait(signal);
      const isValid = beganAt < entry.validUntil || beganAt < flight.startedAt;
      if (isValid && entry.basis === miss.read.basis && this.clock.accepts(entry, need)) {
        return { entry, source: source === 'database' ? 'joined' : source };
      }
    }
  }

  /** Reloads an entry near its expiry, while readers go on using it. It never rejects. */
  async refresh(miss: Miss, entry: Entry): Promise<void> {
    if (this.flights.get(miss.key)) return;
    try {
      await this.start(miss, 'refreshAt').wait();
    } catch (error) {
      backOff(entry);
      this.counters.recordFailure({ operation: 'refresh', prefix: miss.read.prefix, error });
    }
  }

  /** The newest copy to be had without the database, current or not. */
  async lastGoodCopy(miss: Miss): Promise<Entry | undefined> {
    const own = this.memory.get(miss.key);
    if (own && this.clock.accepts(own, this.clock.now.version)) return own;
    const shared = await this.redis.get(miss.key);
    if (!shared || shared.version <= (own?.stamp.version ?? 0)) return own;
    return this.keep(miss, this.toEntry(shared));
  }

  private start(miss: Miss, until: Until): Flight<Fetched> {
    const { prefix } = miss.read;
    const flight = this.flights.start(prefix, miss.key, (self) => this.obtain(miss, until, self));
    flight.signal.onabort = () => this.counters.recordShed({ reason: 'load_dropped', prefix });
    return flight;
  }

  private async obtain(miss: Miss, until: Until, flight: Flight<Fetched>): Promise<Fetched> {
    const need = this.clock.now.version;
    const look = (): Promise<Fetched | undefined> => this.lookInRedis(miss, need, until);
    const found = await look();
    if (found) return found;
    // Without Redis to pass the entry through, waiting for another replica's load gains nothing.
    if (!this.redis.usable) return this.loadAndStore(miss, flight);
    const { lockLeaseMs } = this.config;
    return this.locks.withBestEffortLock(
      `cache:${miss.key}`,
      { waitMs: lockLeaseMs + LOCK_GRACE_MS, watchdogMs: lockLeaseMs, signal: flight.signal },
      // The second look: whoever held the lock before us has probably loaded it.
      async () => (await look()) ?? this.loadAndStore(miss, flight),
    );
  }

  private async lookInRedis(miss: Miss, need: number, until: Until): Promise<Fetched | undefined> {
    const shared = await this.redis.get(miss.key);
    if (!shared) return undefined;
    // Its loader may have polled more recently than we did.
    if (shared.version > this.clock.now.version) await this.clock.catchUp();
    const entry = this.toEntry(shared);
    if (entry.basis !== miss.read.basis || entry[until] <= performance.now()) return undefined;
    if (!this.clock.accepts(entry, need)) return undefined;
    return { entry: await this.keep(miss, entry), source: 'shared' };
  }

  private toEntry({ version, digest, ...rest }: SharedEntry): Entry {
    const isOurs = digest === this.clock.digest(rest.buckets);
    return { ...rest, stamp: { epoch: isOurs ? this.clock.now.epoch : UNKNOWN_EPOCH, version } };
  }

  private async loadAndStore(miss: Miss, flight: Flight<Fetched>): Promise<Fetched> {
    await this.slots.take(miss.read.prefix, flight.signal);
    flight.keep();
    const entry = await this.load(miss);
    if (this.redis.usable) await this.share(miss, entry);
    return { entry: await this.keep(miss, entry), source: 'database' };
  }

  private async load({ read, loader }: Miss): Promise<Entry> {
    const load = new Load(this.slots, read.prefix);
    try {
      // Stamped before the query: a write that the query misses gets a higher version.
      const stamp = this.clock.now;
      this.counters.loads++;
      load.addTags(...(typeof read.tags === 'function' ? read.tags() : read.tags));
      const { payload } = Cached.of(await this.inTime(runInContext({ load }, () => loader(load))));
      const about = { isNull: payload.isNull, validUntil: load.validityEnd };
      const lifetime = lifetimeOf(read, this.config, about);
      return { payload, basis: read.basis, stamp, buckets: [...load.buckets], ...lifetime };
    } finally {
      load.end();
    }
  }

  /** A query on a silent socket never ends, and would keep its key and its slot for good. */
  private inTime<T>(loading: Promise<T>): Promise<T> {
    const limitMs = LOAD_TIMEOUT_FACTOR * this.config.readTimeoutMs;
    return withDeadline(loading, limitMs, () => new CacheTimeoutError());
  }

  /**
   * The loader may have read a write that the clock had not yet seen. If a restore undid that write,
   * a digest from before it would match again. So the digest is taken after one more poll.
   */
  private async share({ key, read }: Miss, { stamp, ...entry }: Entry): Promise<void> {
    try {
      await this.clock.catchUp();
    } catch (error) {
      return this.counters.recordFailure({ operation: 'shared_tier', prefix: read.prefix, error });
    }
    if (stamp.epoch !== this.clock.now.epoch) return;
    const digest = this.clock.digest(entry.buckets);
    await this.redis.set(key, { ...entry, version: stamp.version, digest });
  }

  private async keep({ key, form }: Miss, entry: Entry): Promise<Entry> {
    await entry.payload.prepare(form);
    this.memory.set(key, entry);
    return entry;
  }
}
