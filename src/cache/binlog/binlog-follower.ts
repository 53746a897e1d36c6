import { Inject, Injectable, Logger } from '@nestjs/common';
import type { OnApplicationBootstrap, OnModuleDestroy, OnModuleInit } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import type { EntityManager } from 'typeorm';
import { CacheService } from '../cache.service.js';
import { CachedTables } from '../cached-tables.js';
import { CACHE_CONFIG, CACHE_LOCKS, type CacheConfig, type CacheLocks } from '../options.js';
import { ALL } from '../tags.js';
import type { BinlogOptions } from './binlog-options.js';
import {
  BinlogSettingError,
  checkBinlog,
  endOfBinlog,
  inspectSource,
  type BinlogServer,
} from './binlog-requirements.js';
import { isPositionLost, streamBinlog, type Position } from './binlog-stream.js';
import { ChangeCollector, CLOCK_TABLE, type Changes } from './change-collector.js';
import {
  CHECKPOINT_TABLE,
  CheckpointCheck,
  isAfter,
  readCheckpoint,
  storeCheckpoint,
} from './checkpoint.js';
import { mergeChanges, type OutsideChanges, type OutsideListener } from './outside-changes.js';

const FLUSH_MS = 50;
/** With nothing to invalidate, the position is still stored this often, to keep a replay short. */
const CHECKPOINT_MS = 2000;
const RETRY_MS = 250;
/** A stream that breaks this often in a row, with no progress, is taken to be damaged there. */
const MAX_BREAKS = 3;
/** Without Redis every replica follows, which only repeats work, and asks again after this long. */
const UNLOCKED_TERM_MS = 5000;
/** A bad setting is met again at each retry. If it is not, another replica may be following. */
const REFUSAL_MS = 2000;

/** Turns direct SQL changes into invalidations. One replica does it at a time, under a lock. */
@Injectable()
export class BinlogFollower implements OnModuleInit, OnApplicationBootstrap, OnModuleDestroy {
  /** Whether this replica is the one that reads the log. */
  following = false;
  /** Why this replica could not read the log when it last tried, if so. */
  private interruption?: string;
  private readonly logger = new Logger('Binlog');
  private readonly stop = new AbortController();
  private readonly listeners: OutsideListener<EntityManager>[] = [];
  private running?: Promise<void>;
  private breaks = 0;
  private refusedAt = -Infinity;

  constructor(
    @Inject(CACHE_CONFIG) private readonly config: CacheConfig,
    @Inject(CACHE_LOCKS) private readonly locks: CacheLocks,
    private readonly cache: CacheService,
    private readonly tables: CachedTables,
  ) {}

  /** Whether a server setting that changed after the start keeps the log from being followed. */
  get isRefused(): boolean {
    return performance.now() < this.refusedAt + REFUSAL_MS;
  }

  /** Without the option nothing gets as far as using this. */
  private get binlog(): BinlogOptions {
    return this.config.binlog!;
  }

  /** Tells `listener` of direct SQL too. Call it in a constructor, before the log is first read. */
  onOutsideChanges(listener: OutsideListener<EntityManager>): void {
    this.listeners.push(listener);
  }

  async onModuleInit(): Promise<void> {
    if (!this.config.binlog) return;
    await this.resumePoint(await checkBinlog(this.binlog.database, this.binlog.server));
  }

  /** Not sooner: by now every feature has listed its tables. */
  onApplicationBootstrap(): void {
    if (this.config.binlog) this.running = this.run();
  }

  async onModuleDestroy(): Promise<void> {
    this.stop.abort();
    await this.running;
  }

  private async run(): Promise<void> {
    const { signal } = this.stop;
    const lock = { signal, watchdogMs: this.config.lockLeaseMs, counted: false };
    while (!signal.aborted) {
      try {
        await this.locks.withBestEffortLock('binlog', lock, (hold) => {
          const termEndsAt = performance.now() + UNLOCKED_TERM_MS;
          const isOver = (): boolean => hold?.signal.aborted ?? performance.now() > termEndsAt;
          return this.follow(() => signal.aborted || isOver());
        });
        this.following = false;
      } catch (error) {
        if (signal.aborted) return;
        const reason = (error as Error).message;
        if (reason !== this.interruption) this.logger.warn('Lost the binary log', { reason });
        this.following = false;
        this.interruption = reason;
        if (error instanceof BinlogSettingError) this.refusedAt = performance.now();
        await sleep(RETRY_MS);
      }
    }
  }

  private async follow(isOver: () => boolean): Promise<void> {
    const { server, database } = this.binlog;
    // Asked each time: after a restart or a failover, the server may have other settings.
    const source = await inspectSource(database, server.database!);
    const from = await this.resumePoint(source);
    const check = new CheckpointCheck(from, await endOfBinlog(database));
    const collector = new ChangeCollector(source.databases, this.tables, from.file);
    const names = [...this.tables.names, CLOCK_TABLE, CHECKPOINT_TABLE];
    const tables = Object.fromEntries(source.databases.map((name) => [name, names]));
    const done = new AbortController();
    let failure: Error | undefined;
    let hasConnected = false;
    streamBinlog({ server, tables, from, signal: done.signal }, (event) => {
      hasConnected = true;
      check.add(event);
      collector.add(event);
      // A heartbeat shows that the log can be read to its end.
      if (event.getEventName() === 'heartbeat') this.breaks = 0;
    }).catch((error: Error) => (failure = error));

    try {
      for (let checkpointAt = 0; !failure && !isOver(); await sleep(FLUSH_MS)) {
        if (check.result === 'failed') failure = new Error('The position is not in this log');
        if (check.result !== 'passed') continue;
        this.markFollowing(from);
        const changes = (collector.hasTags || performance.now() > checkpointAt) && collector.take();
        if (!changes) continue;
        await this.apply(source, changes);
        this.breaks = 0;
        checkpointAt = performance.now() + CHECKPOINT_MS;
      }
    } finally {
      done.abort();
    }
    if (!failure) return;
    // The server's own error can be lost with the connection, so damage may look like an outage.
    if (hasConnected) this.breaks++;
    if (check.result === 'failed' || isPositionLost(failure) || this.breaks >= MAX_BREAKS) {
      await this.skipToEnd(source, failure.message);
    }
    throw failure;
  }

  private markFollowing(from: Position): void {
    if (this.following) return;
    if (this.interruption) this.logger.log('The binary log is back', from);
    else this.logger.debug('Following the binary log', from);
    this.interruption = undefined;
    this.following = true;
  }

  private async resumePoint(source: BinlogServer): Promise<Position> {
    const stored = await readCheckpoint(this.binlog.database);
    // The log was never followed, so a listener has missed nothing that it was promised.
    if (!stored) return this.skipToEnd(source, 'No position is stored', []);
    if ((stored.serverId ?? source.serverId) === source.serverId) return stored;
    return this.skipToEnd(source, `The stored position is that of server ${stored.serverId}`);
  }

  /** What happened before the log's end is unknown, so all that is cached may be wrong. */
  private async skipToEnd(
    source: BinlogServer,
    reason: string,
    unknownIn: string[] = this.tables.names,
  ): Promise<Position> {
    const position = await endOfBinlog(this.binlog.database);
    await this.cache.write(async (tx) => {
      await storeCheckpoint(tx, { ...position, serverId: source.serverId });
      await this.notify(tx, { rows: [], unknownIn: new Set(unknownIn) });
      return { result: undefined, tags: [ALL] };
    });
    this.logger.log('Invalidated everything, to follow the binary log from its end', { reason });
    this.breaks = 0;
    return position;
  }

  /**
   * One transaction, so that a stored position is never ahead of the invalidations. Without Redis,
   * several replicas read the same changes. Only the first to get here tells the listeners.
   */
  private apply(
    { serverId }: BinlogServer,
    { tags, transactions, position }: Changes,
  ): Promise<void> {
    return this.cache.write(async (tx) => {
      const stored = await readCheckpoint(tx, 'FOR UPDATE');
      const isNew = (at: Position): boolean =>
        !stored || (stored.serverId ?? serverId) !== serverId || isAfter(at, stored);
      if (isNew(position)) await storeCheckpoint(tx, { ...position, serverId });
      await this.notify(tx, mergeChanges(transactions.filter(({ end }) => isNew(end))));
      return { result: undefined, tags };
    });
  }

  private async notify(tx: EntityManager, changes: OutsideChanges): Promise<void> {
    if (changes.rows.length === 0 && changes.unknownIn.size === 0) return;
    for (const listener of this.listeners) await listener(tx, changes);
  }
}
