import { Inject, Injectable } from '@nestjs/common';
import type { OnApplicationBootstrap, OnModuleDestroy, OnModuleInit } from '@nestjs/common';
import { CacheService, tagOf, type LocalCopy } from '../../cache/index.js';
import { supervise } from '../../platform/async.js';
import { SETTINGS, type Settings } from '../../platform/config/settings.js';
import { Overload } from '../../platform/overload.js';
import { Problem } from '../../platform/problem.js';
import type { SearchIndex } from '../index/index.js';
import { UpdateFailures } from './failures.js';
import { IndexWriter } from './index-writer.js';
import { ProductFollower } from './product-follower.js';
import { StockFollower } from './stock-follower.js';

const TICK_MS = 2000;
const MAX_WAITING = 10_000;

export interface Patience {
  /** For single changes to be applied. */
  changesMs: number;
  /** For a rebuild, counted from its start. Those who come later do not wait at all. */
  rebuildMs: number;
}

export interface IndexReport {
  state: 'building' | 'ready' | 'rebuilding' | 'off';
  products: number;
  productsRead: number;
  builds: number;
  failures: number;
}

/** This replica's index, and whether it has every write that a read must see. */
@Injectable()
export class LiveIndex implements OnModuleInit, OnApplicationBootstrap, OnModuleDestroy {
  /** Loading it puts the tree into the index. */
  private readonly categories: LocalCopy<object>;
  private waiting = 0;
  private timer?: NodeJS.Timeout;
  private ticking?: Promise<void>;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly writer: IndexWriter,
    private readonly products: ProductFollower,
    private readonly stock: StockFollower,
    private readonly failures: UpdateFailures,
    private readonly overload: Overload,
    cache: CacheService,
  ) {
    this.categories = cache.localCopy({
      tags: [tagOf('category')],
      ttlSeconds: settings.CACHE_TTL_SECONDS,
      async load() {
        await writer.reloadTree();
        return {};
      },
    });
  }

  get index(): SearchIndex {
    return this.writer.index;
  }

  get state(): IndexReport['state'] {
    const { isBuilt, neededSince } = this.products.rebuild;
    if (this.writer.isOff) return 'off';
    if (!isBuilt) return 'building';
    return neededSince === undefined ? 'ready' : 'rebuilding';
  }

  get report(): IndexReport {
    return {
      state: this.state,
      products: this.index.size,
      productsRead: this.writer.productsRead,
      builds: this.products.rebuild.finished,
      failures: this.failures.count,
    };
  }

  /** Whether it is known, without a wait, to have every catalog write that was answered before now. */
  get isCurrent(): boolean {
    return !this.writer.isOff && this.products.isCurrent() && this.categories.peek() !== undefined;
  }

  /** Whether it is taking in a write that has committed, and may not be answered yet. */
  get isChanging(): boolean {
    return this.products.isApplying;
  }

  onModuleInit(): Promise<void> {
    return this.stock.start();
  }

  async onApplicationBootstrap(): Promise<void> {
    if (this.writer.isOff) return;
    await this.categories.get().catch((error: unknown) => this.failures.record(error));
    const tick = (): void => {
      if (this.writer.isOff) return;
      this.ticking ??= this.products
        .tick()
        .catch((error: unknown) => this.failures.record(error))
        .finally(() => (this.ticking = undefined));
    };
    this.timer = setInterval(tick, TICK_MS);
    // The server listens during the build, and says that it is alive but not ready.
    tick();
  }

  async onModuleDestroy(): Promise<void> {
    clearInterval(this.timer);
    await this.ticking;
    await this.products.rebuild.stop();
  }

  /**
   * Waits until it has every catalog write that was answered before now, and for `also`. False if
   * that fails, as it does without the database, or takes too long.
   */
  async catchUp(patience: Patience, also?: () => Promise<unknown>[]): Promise<boolean> {
    if (this.writer.isOff) return false;
    if (this.waiting >= MAX_WAITING) {
      this.overload.record('search_waiters');
      return false;
    }
    this.waiting++;
    try {
      const changes = [this.products.catchUp(), this.categories.get(), ...(also?.() ?? [])];
      await this.within(patience.changesMs, Promise.all(changes));
      return (await this.awaitRebuild(patience.rebuildMs)) && !this.writer.isOff;
    } catch (error) {
      this.failures.record(error);
      return false;
    } finally {
      this.waiting--;
    }
  }

  private async awaitRebuild(limitMs: number): Promise<boolean> {
    const { neededSince, running } = this.products.rebuild;
    if (neededSince === undefined) return true;
    const leftMs = neededSince + limitMs - performance.now();
    if (leftMs <= 0) return false;
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, leftMs, false);
      void running!.then(() => {
        clearTimeout(timer);
        resolve(this.products.rebuild.neededSince !== neededSince);
      });
    });
  }

  private within(limitMs: number, work: Promise<unknown>): Promise<unknown> {
    return supervise(work, (waitedMs) => {
      if (waitedMs < limitMs) return;
      this.overload.record('search_index_behind');
      throw Problem.overloaded('The search index is behind.');
    });
  }
}
