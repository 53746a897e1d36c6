import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { supervise } from '../platform/async.js';
import { DatabaseHealth, DatabaseUnavailable } from '../platform/database/database-health.js';
import { Database, type WorkOptions } from '../platform/database/database.js';
import { Problem } from '../platform/problem.js';
import { CacheClock } from './cache-clock.js';
import { CacheCounters } from './cache-counters.js';
import { keyOf, type CacheRead, type Loader } from './cache-policy.js';
import { Cached } from './cached.js';
import { EntryFetcher } from './entry-fetcher.js';
import { IdFilter } from './id-filter.js';
import type { Payload } from './payload.js';
import type { Tag } from './tags.js';
import { MemoryTier, type Entry } from './tiers/memory-tier.js';

/** A reader gives up after this long. The load goes on, for those who ask again. */
const READER_DEADLINE_MS = 4000;

/** What a write must hand back, so that forgetting its tags does not compile. */
export interface Written<T> {
  result: T;
  tags: Iterable<Tag>;
}

/** Cache-aside over memory and Redis that never answers with what an answered write replaced. */
@Injectable()
export class CacheService {
  constructor(
    private readonly clock: CacheClock,
    private readonly memory: MemoryTier,
    private readonly fetcher: EntryFetcher,
    private readonly database: Database,
    private readonly health: DatabaseHealth,
    private readonly counters: CacheCounters,
  ) {}

  /** Reads memory, then Redis, then calls `load`, once across all replicas. */
  async getOrLoad<T>(read: CacheRead, load: Loader<T>): Promise<Cached<T>> {
    this.database.assertNoSession('A cached read');
    const answer = await this.readCurrent(read, load).catch((error: unknown) =>
      this.readStale<T>(read, error),
    );
    this.counters.reads[answer.source]++;
    return answer;
  }

  /**
   * The one door for writes to cached tables. It runs `work` in a transaction, and returns once no
   * replica will answer from an entry that overlaps the tags.
   */
  async write<T>(
    work: (tx: EntityManager) => Promise<Written<T>>,
    options?: WorkOptions,
  ): Promise<T> {
    this.database.assertNoSession('A cache write');
    this.counters.writes++;
    try {
      return await this.database.transaction(async (tx) => {
        const { result, tags } = await work(tx);
        await this.clock.advance(tx, tags);
        return result;
      }, options);
    } finally {
      // A refusal or a no-op waits too: "already there" may be the echo of a commit a moment ago,
      // whose own answer was lost.
      await this.clock.outlastLeases();
    }
  }

  invalidate(tags: Iterable<Tag>): Promise<void> {
    return this.write(() => Promise.resolve({ result: undefined, tags }));
  }

  /** A Bloom filter over the `id` column of a table whose rows are tagged `table:id`. */
  idFilter(table: string): IdFilter {
    return new IdFilter(table, this.clock, this.database, this.counters);
  }

  /** The hit path, with no promise in it: a current entry that needs nothing done, if there is one. */
  peek(key: string): Payload | undefined {
    const now = performance.now();
    const entry = this.clock.isFresh(now) ? this.inMemory(key, this.clock.seen) : undefined;
    if (!entry || now >= entry.refreshAt || entry.payload.isNull) return undefined;
    this.counters.reads.memory++;
    return entry.payload;
  }

  private async readCurrent<T>(read: CacheRead, load: Loader<T>): Promise<Cached<T>> {
    const key = keyOf(read);
    const need = await this.clock.sync();
    const held = this.inMemory(key, need);
    const now = performance.now();
    if (held && now < held.expiresAt) {
      if (now >= held.refreshAt) this.fetcher.refresh(read, load);
      return new Cached(held.payload, 'memory', key);
    }
    const { entry, source } = await supervise(this.fetcher.fetch(read, load, need), (waitedMs) => {
      if (waitedMs >= READER_DEADLINE_MS) throw Problem.overloaded('This is still being loaded.');
    });
    return new Cached(entry.payload, source, key);
  }

  private async readStale<T>(read: CacheRead, error: unknown): Promise<Cached<T>> {
    const mayBeStale = read.staleIfDown && error instanceof DatabaseUnavailable;
    // One broken connection is not an outage.
    if (!mayBeStale || (await this.health.check())) throw error;
    const entry = await this.fetcher.lastGoodCopy(read);
    // A 404 would tell shoppers and crawlers that the thing is gone, when we cannot know.
    if (!entry || entry.payload.isNull) throw error;
    return new Cached(entry.payload, 'stale');
  }

  private inMemory(key: string, need: number): Entry | undefined {
    const entry = this.memory.get(key);
    return entry && this.clock.accepts(entry, need) ? entry : undefined;
  }
}
