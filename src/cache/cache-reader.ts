import { Inject, Injectable } from '@nestjs/common';
import { CacheCounters } from './cache-counters.js';
import type { Source } from './cached.js';
import { CacheClock } from './clock/cache-clock.js';
import { setDeadline } from './deadline.js';
import { CacheOverloadedError, CacheTimeoutError, CacheUnavailableError } from './errors.js';
import { EntryFetcher, type Miss } from './loading/entry-fetcher.js';
import { CACHE_CONFIG, checkNumber, type CacheConfig } from './options.js';
import type { CacheContext } from './context.js';
import type { Entry } from './tiers/entry.js';
import { MemoryTier } from './tiers/memory-tier.js';

export interface Answer {
  entry: Entry;
  source: Source;
}

/** Decides which entry answers a read, and how long the read may wait for one. */
@Injectable()
export class CacheReader {
  constructor(
    @Inject(CACHE_CONFIG) private readonly config: CacheConfig,
    private readonly clock: CacheClock,
    private readonly memory: MemoryTier,
    private readonly fetcher: EntryFetcher,
    private readonly counters: CacheCounters,
  ) {}

  /** The hit path, with no promise in it: a current entry that needs nothing done, if there is one. */
  hit(key: string, basis?: string): Entry | undefined {
    const time = performance.now();
    if (!this.clock.isFresh(time)) return undefined;
    const entry = this.inMemory(key, basis, this.clock.now.version);
    return entry && time < entry.refreshAt ? entry : undefined;
  }

  /** Every other read. */
  async answer(miss: Miss, { load, signal }: CacheContext): Promise<Answer> {
    checkNumber('ttlSeconds', miss.read.ttlSeconds);
    checkNumber('nullTtlSeconds', miss.read.nullTtlSeconds);
    // A loader gets no stale copy: the value that it made from one would pass for current.
    if (load) return load.withoutSlot(() => this.inTime(miss));
    try {
      return await this.inTime(miss, signal);
    } catch (error) {
      const entry = await this.staleCopy(miss, error);
      if (!entry) throw error;
      return { entry, source: 'stale' };
    }
  }

  /** Stops waiting at the deadline, or when the caller's signal aborts. */
  private async inTime(miss: Miss, callerSignal?: AbortSignal): Promise<Answer> {
    callerSignal?.throwIfAborted();
    const waiting = new AbortController();
    const leave = (): void => waiting.abort(callerSignal!.reason);
    callerSignal?.addEventListener('abort', leave);
    const cancelDeadline = setDeadline(this.config.readTimeoutMs, () => {
      this.counters.recordShed({ reason: 'read_timeout', prefix: miss.read.prefix });
      waiting.abort(new CacheTimeoutError());
    });
    try {
      return await new Promise((resolve, reject) => {
        waiting.signal.onabort = () => reject(waiting.signal.reason as Error);
        this.current(miss, waiting.signal).then(resolve, reject);
      });
    } catch (error) {
      if (error instanceof CacheOverloadedError) {
        this.counters.recordShed({ reason: 'too_many_loads', prefix: miss.read.prefix });
      }
      throw error;
    } finally {
      cancelDeadline();
      callerSignal?.removeEventListener('abort', leave);
    }
  }

  private async current(miss: Miss, signal: AbortSignal): Promise<Answer> {
    const need = await this.clock.sync();
    const entry = this.inMemory(miss.key, miss.read.basis, need);
    const time = performance.now();
    if (!entry || time >= entry.expiresAt) return this.fetcher.fetch(miss, need, signal);
    if (time >= entry.refreshAt) void this.fetcher.refresh(miss, entry);
    return { entry, source: 'memory' };
  }

  private async staleCopy(miss: Miss, error: unknown): Promise<Entry | undefined> {
    if (!miss.read.staleIfDown) return undefined;
    const isUnavailable =
      error instanceof CacheUnavailableError || (await this.config.clock.isUnavailable(error));
    const entry = isUnavailable ? await this.fetcher.lastGoodCopy(miss) : undefined;
    // An old "no such thing" would tell shoppers and crawlers that it is gone, when we cannot know.
    const mayServe = entry && !entry.payload.isNull && performance.now() < entry.validUntil;
    return mayServe ? entry : undefined;
  }

  private inMemory(key: string, basis: string | undefined, need: number): Entry | undefined {
    const entry = this.memory.get(key);
    return entry && entry.basis === basis && this.clock.accepts(entry, need) ? entry : undefined;
  }
}
