import type { OnApplicationShutdown, OnModuleInit } from '@nestjs/common';
import { checkModuleOptions, checkScope } from './checks.js';
import { LockError } from './errors.js';
import { Lifecycle } from './lifecycle/lifecycle.js';
import type { Holding } from './lifecycle/scopes.js';
import { MemoryStore } from './memory/memory-store.js';
import type { Hold, LockCounters, LockModuleOptions, LockOptions, Work } from './options.js';
import { planMutex } from './primitives/mutex.js';
import { RedisStore } from './redis/redis-store.js';

export class LockService implements OnModuleInit, OnApplicationShutdown {
  private readonly lifecycle: Lifecycle;

  constructor(options: LockModuleOptions = {}) {
    checkModuleOptions(options);
    const url = options.redisUrl || options.redlockUrls?.[0];
    this.lifecycle = new Lifecycle(options, (issuer, wake) =>
      url ? new RedisStore(url, options, issuer, wake) : new MemoryStore(wake),
    );
  }

  onModuleInit(): Promise<void> {
    return this.lifecycle.open();
  }

  onApplicationShutdown(): Promise<void> {
    return this.lifecycle.close();
  }

  /**
   * Runs the work while holding all the names, and releases them however it ends.
   * Rejects with `LockBusyError` or `LockUnavailableError` if the work never ran, and with
   * `LockLostError` if it returned after the hold had ended.
   */
  async withLock<T>(
    names: string | readonly string[],
    options: LockOptions,
    work: Work<T>,
  ): Promise<T> {
    checkScope(options, work);
    return this.lifecycle.hold(planMutex(this.lifecycle, names), options, work);
  }

  /**
   * For work that is correct without the lock and only cheaper with it. It runs exactly once,
   * with no hold if the lock is busy or unavailable, and a lost lock never replaces its result.
   */
  async withBestEffortLock<T>(
    names: string | readonly string[],
    options: LockOptions,
    work: (hold: Hold | undefined) => T | Promise<T>,
  ): Promise<T> {
    checkScope(options, work);
    let holdings: Holding[];
    try {
      holdings = await this.lifecycle.enter(planMutex(this.lifecycle, names), options);
    } catch (error) {
      if (!(error instanceof LockError) || options.signal?.aborted) throw error;
      return work(undefined);
    }
    return this.lifecycle.run(holdings, work);
  }

  /** Runs the work as a stranger to the caller's locks: for jobs that are only started under one. */
  detached<T>(work: () => T): T {
    return this.lifecycle.scopes.detached(work);
  }

  counters(): LockCounters {
    const { counters } = this.lifecycle;
    return { ...counters, waitMs: Math.round(counters.waitMs) };
  }
}
