import { Inject, Injectable } from '@nestjs/common';
import { CacheService, type Stamp, type TableChanges, type TableWatch } from '../../cache/index.js';
import { tableIds } from '../../caching/index.js';
import { detached } from '../../platform/async.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { UpdateFailures } from './failures.js';
import { IndexWriter } from './index-writer.js';
import { Rebuild } from './rebuild.js';

/**
 * Keeps the index's products in step with the cache's clock, and so gives them the cache's promise:
 *
 * 1. A write moves its product's tag, commits, and waits out the freshness window.
 * 2. A search that begins afterwards relies on a poll that has seen that move.
 * 3. It waits here until the products whose tags have moved are read again.
 */
@Injectable()
export class ProductFollower {
  readonly rebuild: Rebuild;
  private readonly watch: TableWatch;
  /** The index has every write up to here, but for those that a running rebuild stands for. */
  private applied?: Stamp;
  /** Kept after a failure, since the watch reports some changes only once. */
  private unapplied?: TableChanges;
  private currentUntil = -Infinity;
  private applying?: Promise<void>;
  private versionAtLastTick?: number;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly writer: IndexWriter,
    cache: CacheService,
    database: Database,
    private readonly failures: UpdateFailures,
  ) {
    this.watch = cache.watchTable('product', tableIds(database, 'product'));
    this.rebuild = new Rebuild(this.watch, writer, failures);
  }

  get isApplying(): boolean {
    return this.applying !== undefined;
  }

  /**
   * Whether the index is known, without a wait, to have every write that was answered before now.
   *
   * Under steady reads a poll shows a write while the poll before it is still fresh, so that write
   * has not been answered yet. It is applied in the time that is left, and no search waits for it.
   */
  isCurrent(): boolean {
    if (!this.applied || this.rebuild.neededSince !== undefined) return false;
    const until = this.watch.currentUntil(this.applied);
    this.currentUntil = until ?? this.currentUntil;
    if (performance.now() > this.currentUntil) return false;
    if (until === undefined && !this.applying) {
      this.applyOnce().catch((error: unknown) => this.failures.record(error));
    }
    return true;
  }

  /** Applies every write that was answered before now, or starts a rebuild for it. */
  async catchUp(): Promise<void> {
    const need = await this.watch.sync();
    // A run that we join may have begun before such a write. The one after it has not.
    while (!this.applied || !this.watch.accepts(this.applied, need)) await this.applyOnce();
  }

  /**
   * For when nobody searches. It lets a run of writes end first, and so reads each product once.
   * It also gives the index the life of a cache entry, for SQL that nothing announced.
   */
  async tick(): Promise<void> {
    const version = await this.watch.sync();
    const isQuiet = version === this.versionAtLastTick;
    this.versionAtLastTick = version;
    if (isQuiet || !this.applied) await this.catchUp();

    const age = performance.now() - this.rebuild.lastStartedAt;
    if (this.rebuild.running || age < this.settings.CACHE_TTL_SECONDS * 1000) return;
    await this.writer.inTurn(async () => {
      await this.apply();
      if (!this.rebuild.running) this.rebuild.start('refresh');
    });
  }

  private applyOnce(): Promise<void> {
    return (this.applying ??= detached(() =>
      this.writer.inTurn(() => this.apply()).finally(() => (this.applying = undefined)),
    ));
  }

  private async apply(): Promise<void> {
    this.unapplied ??= await this.watch.changesSince(this.applied);
    const { stamp, ids, isWhole } = this.unapplied;
    await this.writer.reload(ids);
    if (isWhole) this.rebuild.start('needed');
    this.applied = stamp;
    this.unapplied = undefined;
  }
}
