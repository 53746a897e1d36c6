import { Inject, Injectable } from '@nestjs/common';
import pLimit, { type LimitFunction } from 'p-limit';
import { LockService } from '../lock/index.js';
import { detached } from '../platform/async.js';
import { SETTINGS, type Settings } from '../platform/config/settings.js';
import { Problem } from '../platform/problem.js';
import { CacheClock } from './cache-clock.js';
import { CacheCounters } from './cache-counters.js';
import { keyOf, type CacheRead, type Loader } from './cache-policy.js';
import { Cached } from './cached.js';
import { bucketsRead } from './tags.js';
import { MemoryTier, type Entry } from './tiers/memory-tier.js';
import { SharedTier, type SharedEntry } from './tiers/shared-tier.js';

/** Long enough to outlast a dead loader's lease. After it we load without the lock. */
const LOCK_WAIT_MS = 3000;
const MAX_FLIGHTS = 5000;
/** The last part of an entry's life, in which a read renews it. */
const REFRESH_SHARE = 0.2;

export interface Fetched {
  entry: Entry;
  source: 'shared' | 'database' | 'joined';
}

/**
 * Fills memory from the shared tier or the database, at the cost of one load however many ask:
 * callers in this process share one flight, and the flights of all replicas share one lock.
 */
@Injectable()
export class EntryFetcher {
  private readonly flights = new Map<string, Promise<Fetched>>();
  private readonly withLoadSlot: LimitFunction;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly clock: CacheClock,
    private readonly memory: MemoryTier,
    private readonly shared: SharedTier,
    private readonly locks: LockService,
    private readonly counters: CacheCounters,
  ) {
    this.withLoadSlot = pLimit(settings.CACHE_MAX_LOADS);
  }

  /** An entry that may answer a read which began at version `need`. */
  async fetch(read: CacheRead, load: Loader<unknown>, need: number): Promise<Fetched> {
    const key = keyOf(read);
    for (let flight; (flight = this.flights.get(key));) {
      const { entry, source } = await flight;
      // A flight that took off before a write may land with what that write replaced.
      if (this.clock.accepts(entry, need)) {
        return { entry, source: source === 'database' ? 'joined' : source };
      }
    }
    return this.takeOff(read, load, 'expiresAt');
  }

  /** Renews an entry near its expiry, while readers go on using it. */
  refresh(read: CacheRead, load: Loader<unknown>): void {
    if (this.flights.has(keyOf(read))) return;
    // If this fails the entry expires, and the read that then needs it reports the error.
    this.takeOff(read, load, 'refreshAt').catch(() => undefined);
  }

  /** The newest copy to be had without the database, current or not. */
  async lastGoodCopy(read: CacheRead): Promise<Entry | undefined> {
    const key = keyOf(read);
    const own = this.memory.get(key);
    if (own && this.clock.accepts(own, this.clock.seen)) return own;
    const shared = await this.shared.get(key);
    return shared && shared.stamp > (own?.stamp ?? 0) ? this.keep(key, toEntry(read, shared)) : own;
  }

  private async takeOff(read: CacheRead, load: Loader<unknown>, until: Until): Promise<Fetched> {
    if (this.flights.size >= MAX_FLIGHTS) {
      throw Problem.overloaded(`More than ${MAX_FLIGHTS} cache entries are loading at once.`);
    }
    const key = keyOf(read);
    const flight = detached(() => this.fly(read, load, until)).finally(() =>
      this.flights.delete(key),
    );
    this.flights.set(key, flight);
    return flight;
  }

  private async fly(read: CacheRead, load: Loader<unknown>, until: Until): Promise<Fetched> {
    const need = this.clock.seen;
    const look = (): Promise<Fetched | undefined> => this.lookInSharedTier(read, need, until);
    const lock = { waitMs: LOCK_WAIT_MS, watchdogMs: this.settings.LOCK_LEASE_MS };
    return (
      (await look()) ??
      this.locks.withBestEffortLock(
        `cache:${keyOf(read)}`,
        lock,
        // The second look: whoever held the lock before us has probably loaded it.
        async () => (await look()) ?? this.loadAndStore(read, load),
      )
    );
  }

  private async lookInSharedTier(
    read: CacheRead,
    need: number,
    until: Until,
  ): Promise<Fetched | undefined> {
    const shared = await this.shared.get(keyOf(read));
    if (!shared) return undefined;
    // Its loader may have polled more recently than we did.
    if (shared.stamp > this.clock.seen) await this.clock.catchUp();
    const entry = toEntry(read, shared);
    if (!this.clock.accepts(entry, need) || entry[until] <= performance.now()) return undefined;
    return { entry: await this.keep(keyOf(read), entry), source: 'shared' };
  }

  private async loadAndStore(read: CacheRead, load: Loader<unknown>): Promise<Fetched> {
    const { stamp, payload } = await this.withLoadSlot(async () => {
      // Stamped before the query: a write that the query misses gets a higher version.
      const stamp = this.clock.seen;
      this.counters.loads++;
      return { stamp, payload: Cached.of(await load()).payload };
    });
    const ttlMs = this.lifetimeMs(read, payload.isNull);
    const loaded = { payload, stamp, ttlMs, expiresAt: performance.now() + ttlMs };
    if (ttlMs > 0) await this.shared.set(keyOf(read), loaded);
    return { entry: await this.keep(keyOf(read), toEntry(read, loaded)), source: 'database' };
  }

  /** Shortened at random, so that entries loaded together do not expire together. */
  private lifetimeMs(read: CacheRead, isNull: boolean): number {
    const seconds = isNull
      ? (read.nullTtlSeconds ?? this.settings.CACHE_NULL_TTL_SECONDS)
      : (read.ttlSeconds ?? this.settings.CACHE_TTL_SECONDS);
    const jitter = (Math.random() * this.settings.CACHE_JITTER_PERCENT) / 100;
    return Math.round(seconds * 1000 * (1 - jitter));
  }

  private async keep(key: string, entry: Entry): Promise<Entry> {
    await entry.payload.compress();
    this.memory.set(key, entry);
    return entry;
  }
}

/** Up to when a shared entry will do: a refresh has no use for one that is itself due. */
type Until = 'expiresAt' | 'refreshAt';

function toEntry(read: CacheRead, { payload, stamp, ttlMs, expiresAt }: SharedEntry): Entry {
  const refreshAt = expiresAt - ttlMs * REFRESH_SHARE;
  return { payload, stamp, buckets: bucketsRead(read.tags), refreshAt, expiresAt };
}
