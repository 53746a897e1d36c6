import { Inject, Injectable, Logger } from '@nestjs/common';
import type { OnApplicationBootstrap, OnModuleDestroy, OnModuleInit } from '@nestjs/common';
import type { ConnectionOptions } from 'mysql2';
import { setTimeout as sleep } from 'node:timers/promises';
import { LockService } from '../../lock/index.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { mysqlOptions } from '../../platform/database/mysql-options.js';
import { CacheService } from '../cache.service.js';
import { CachedTables } from '../cached-tables.js';
import { ALL } from '../tags.js';
import { checkBinlog, endOfBinlog } from './binlog-requirements.js';
import { isPositionLost, streamBinlog, type Position } from './binlog-stream.js';
import { ChangeCollector, CLOCK_TABLE, POSITION_TABLE, type Changes } from './change-collector.js';

const FLUSH_MS = 50;
/** With nothing to invalidate, the position is still stored this often, to keep a replay short. */
const CHECKPOINT_MS = 2000;
const RETRY_MS = 250;
/** Without Redis every replica follows, which only repeats work, and asks again after this long. */
const UNLOCKED_TERM_MS = 5000;

/** Turns direct SQL changes into invalidations. One replica does it at a time, under a lock. */
@Injectable()
export class BinlogFollower implements OnModuleInit, OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger('Binlog');
  private readonly stop = new AbortController();
  private readonly server?: ConnectionOptions;
  private running?: Promise<void>;
  private state: 'waiting' | 'following' | 'interrupted' = 'waiting';

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly cache: CacheService,
    private readonly tables: CachedTables,
    private readonly locks: LockService,
  ) {
    if (settings.BINLOG) this.server = mysqlOptions(settings.DATABASE_URL!, settings);
  }

  /** Whether this replica is the one that reads the log. */
  get following(): boolean {
    return this.state === 'following';
  }

  async onModuleInit(): Promise<void> {
    if (!this.server) return;
    await checkBinlog(this.database, this.server);
    await this.resumePoint();
  }

  /** Not sooner: by now every feature has listed its tables. */
  onApplicationBootstrap(): void {
    if (this.server) this.running = this.run(this.server);
  }

  async onModuleDestroy(): Promise<void> {
    this.stop.abort();
    await this.running;
  }

  private async run(server: ConnectionOptions): Promise<void> {
    const { signal } = this.stop;
    const lock = { signal, watchdogMs: this.settings.LOCK_LEASE_MS, counted: false };
    while (!signal.aborted) {
      try {
        await this.locks.withBestEffortLock('binlog', lock, (hold) => {
          const termEndsAt = performance.now() + UNLOCKED_TERM_MS;
          const isOver = (): boolean => hold?.signal.aborted ?? performance.now() > termEndsAt;
          return this.follow(server, () => signal.aborted || isOver());
        });
        this.state = 'waiting';
      } catch (error) {
        if (signal.aborted) return;
        const reason = (error as Error).message;
        if (this.state !== 'interrupted') this.logger.warn('Lost the binary log', { reason });
        this.state = 'interrupted';
        await sleep(RETRY_MS);
      }
    }
  }

  private async follow(server: ConnectionOptions, isOver: () => boolean): Promise<void> {
    const from = await this.resumePoint();
    const collector = new ChangeCollector(server.database!, this.tables, from.file);
    const tables = [...this.tables.names, CLOCK_TABLE, POSITION_TABLE];
    const done = new AbortController();
    let failure: Error | undefined;
    streamBinlog({ server, tables, from, signal: done.signal }, (event) => {
      if (this.state === 'waiting') this.logger.debug('Following the binary log', from);
      if (this.state === 'interrupted') this.logger.log('The binary log is back', from);
      this.state = 'following';
      collector.add(event);
    }).catch((error: Error) => (failure = error));

    try {
      for (let checkpointAt = 0; !failure && !isOver(); await sleep(FLUSH_MS)) {
        const changes = (collector.hasTags || performance.now() > checkpointAt) && collector.take();
        if (!changes) continue;
        await this.apply(changes);
        checkpointAt = performance.now() + CHECKPOINT_MS;
      }
    } finally {
      done.abort();
    }
    if (failure && isPositionLost(failure)) await this.startOver();
    if (failure) throw failure;
  }

  private async resumePoint(): Promise<Position> {
    const [stored] = await this.database.read((db) =>
      db.query<Position[]>(`SELECT file, position FROM ${POSITION_TABLE}`),
    );
    return stored ?? this.startOver();
  }

  /** What happened before the log's end is unknown, so all that is cached may be wrong. */
  private async startOver(): Promise<Position> {
    const position = await endOfBinlog(this.database);
    await this.apply({ tags: new Set([ALL]), position });
    return position;
  }

  /** One transaction, so that a stored position is never ahead of the invalidations. */
  private apply({ tags, position: { file, position } }: Changes): Promise<void> {
    return this.cache.write(async (tx) => {
      const store = `REPLACE INTO ${POSITION_TABLE} (id, file, position) VALUES (1, ?, ?)`;
      await tx.query(store, [file, position]);
      return { result: undefined, tags };
    });
  }
}
