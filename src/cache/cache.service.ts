import { Inject, Injectable, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { CacheCounters } from './cache-counters.js';
import { keyOf, type CacheRead, type LoadContext, type Loader } from './cache-policy.js';
import { CacheReader, type Answer } from './cache-reader.js';
import { CachedTables } from './cached-tables.js';
import { Cached } from './cached.js';
import { CacheClock } from './clock/cache-clock.js';
import type { ClockStore } from './clock/clock-store.js';
import { CacheMisuseError } from './errors.js';
import { IdFilter, type IdSource } from './id-filter.js';
import { LocalCopy, type LocalCopyOptions } from './local-copy.js';
import { CACHE_CONFIG, checkNumber, type CacheConfig } from './options.js';
import type { Form, Payload } from './payload.js';
import { currentContext, runInContext, type CacheContext } from './context.js';
import { TableWatch } from './table-watch.js';
import { bucketsWritten, type Tag } from './tags.js';

/** What a write must hand back, so that forgetting its tags does not compile. */
export interface Written<T> {
  result: T;
  tags: Iterable<Tag>;
}

/**
 * Cache-aside over memory and Redis that never answers with what an answered write replaced.
 * `Tx` is the transaction of the clock's store.
 */
@Injectable()
export class CacheService<Tx = EntityManager> implements OnApplicationBootstrap {
  private readonly store: ClockStore<Tx>;

  constructor(
    @Inject(CACHE_CONFIG) config: CacheConfig,
    private readonly clock: CacheClock,
    private readonly reader: CacheReader,
    private readonly tables: CachedTables,
    readonly counters: CacheCounters,
  ) {
    this.store = config.clock as ClockStore<Tx>;
    this.store.beforeTableWrite?.((table, runsIn) => this.checkTableWrite(table, runsIn));
  }

  onApplicationBootstrap(): void {
    if (this.tables.names.length > 0) return;
    new Logger('Cache').warn(
      'No `tables` are listed, so a write that skips the cache goes unnoticed',
    );
  }

  /** Whether the caller runs in a loader, and so has a {@link currentLoad}. */
  get isLoading(): boolean {
    return currentContext().load !== undefined;
  }

  /** In a `@Cacheable` method, the context that a loader gets as its argument. */
  get currentLoad(): LoadContext {
    const { load } = currentContext();
    if (!load) throw new CacheMisuseError('currentLoad is for a @Cacheable method or a loader');
    return load;
  }

  /** In a `@CacheEvict` or `@CachePut` method, the transaction to write in. */
  get currentTransaction(): Tx {
    const { write } = currentContext();
    if (write) return write.tx as Tx;
    throw new CacheMisuseError('currentTransaction is for a @CacheEvict or @CachePut method');
  }

  /**
   * Reads memory, then Redis, then calls the loader, once across all replicas. The value is what
   * JSON makes of the loader's, on a miss as on a hit. It is frozen, because callers share it.
   */
  async getOrLoad<T>(read: CacheRead, loader: Loader<T>): Promise<T> {
    const found = this.find(keyOf(read), read, loader, 'value');
    const { entry } = found instanceof Promise ? await found : found;
    return entry.payload.value as T;
  }

  /** Like `getOrLoad`, but gives the bytes of a response, and says where they came from. */
  async read<T>(read: CacheRead, loader: Loader<T>): Promise<Cached<T>> {
    const key = keyOf(read);
    const { entry, source } = await this.find(key, read, loader, 'response');
    return new Cached(entry.payload, source, key, this.peek.bind(this, key, read.basis));
  }

  /** For a server's own hit path: the payload under a `Cached.key`, if it is current and not null. */
  peek(key: string, basis?: string): Payload | undefined {
    const payload = this.reader.hit(key, basis)?.payload;
    if (!payload || payload.isNull) return undefined;
    this.counters.reads.memory++;
    return payload;
  }

  /**
   * The only way to write cached tables. It runs `work` in a transaction, and returns once no
   * replica will answer from an entry that overlaps the tags. `options` go to the clock's store.
   */
  async write<T>(work: (tx: Tx) => Promise<Written<T>>, options?: object): Promise<T> {
    this.assertNoTransaction(currentContext(), 'A cache write');
    this.counters.writes++;
    try {
      return await this.store.transaction(async (tx) => {
        const { result, tags } = await runInContext({ write: { tx } }, () => work(tx));
        const buckets = bucketsWritten(tags);
        // Last in the transaction, since it locks the row that all writes need.
        if (buckets.length > 0) await this.store.advance(tx, buckets);
        return result;
      }, options);
    } finally {
      // A refusal or a no-op waits too:
      // 1. A write commits, and its process dies before it answers.
      // 2. The client tries again at once, and is told "already there".
      // 3. The client reads. Without this wait, a replica could still give the old value.
      await this.clock.outlastPolls();
    }
  }

  invalidate(tags: Iterable<Tag>): Promise<void> {
    return this.write(() => Promise.resolve({ result: undefined, tags }));
  }

  /** Lets `work` write cached tables directly, as a migration does. The cache learns nothing of it. */
  bypass<T>(work: () => Promise<T>): Promise<T> {
    return runInContext({ ...currentContext(), bypassed: true }, work);
  }

  /** A Bloom filter over the integer ids of a table whose rows are tagged `table:id`. */
  idFilter(table: string, source: IdSource): IdFilter {
    return new IdFilter(table, source, this.clock, this.counters);
  }

  /** Tells which rows of such a table may have changed, for state that is derived from all of them. */
  watchTable(table: string, source: IdSource): TableWatch {
    return new TableWatch(table, source, this.clock);
  }

  /** A value that this process keeps for itself, outside both tiers. Make each one once. */
  localCopy<T extends object>(options: LocalCopyOptions<T>): LocalCopy<T> {
    checkNumber('ttlSeconds', options.ttlSeconds);
    return new LocalCopy(options, this.clock);
  }

  /** A hit is returned without a promise, which would cost more than the lookup. */
  private find(
    key: string,
    read: CacheRead,
    loader: Loader<unknown>,
    form: Form,
  ): Answer | Promise<Answer> {
    const context = currentContext();
    this.assertNoTransaction(context, 'A cached read');
    const entry = this.reader.hit(key, read.basis);
    if (entry) return this.deliver(context, { entry, source: 'memory' });
    const answer = this.reader.answer({ key, read, loader, form }, context);
    return answer.then((found) => this.deliver(context, found));
  }

  private deliver({ load }: CacheContext, answer: Answer): Answer {
    load?.dependOn(answer.entry);
    this.counters.reads[answer.source]++;
    return answer;
  }

  /** Waiting for a load or a write while holding a connection can deadlock the pool. */
  private assertNoTransaction({ write }: CacheContext, action: string): void {
    if (write) throw new CacheMisuseError(`${action} must come before the transaction, not in it`);
    this.store.assertNoTransaction?.(action);
  }

  private checkTableWrite(table: string, runsIn: (tx: unknown) => boolean): void {
    if (!this.tables.has(table)) return;
    const { write, bypassed } = currentContext();
    if (bypassed || (write && runsIn(write.tx))) return;
    throw new CacheMisuseError(
      `The table ${table} is cached: write it in the transaction of cache.write, @CacheEvict or @CachePut`,
    );
  }
}
