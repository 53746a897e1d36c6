import type { OnApplicationShutdown, OnModuleInit } from '@nestjs/common';
import { usesRedis } from '../redis/index.js';
import { checkModuleOptions, checkLockCall } from './checks.js';
import { Lifecycle } from './lifecycle/lifecycle.js';
import { memoryStore } from './memory/memory-store.js';
import type {
  Hold,
  LockCounters,
  LockModuleOptions,
  LockOptions,
  PermitOptions,
  Work,
  WriteHold,
} from './options.js';
import { Latch } from './primitives/latch.js';
import { planMutex } from './primitives/mutex.js';
import { planPermits } from './primitives/permits.js';
import { ReadWriteLock } from './primitives/read-write-lock.js';
import { Semaphore } from './primitives/semaphore.js';
import { RedisStore } from './redis/redis-store.js';

export class LockService implements OnModuleInit, OnApplicationShutdown {
  private readonly lifecycle: Lifecycle;

  constructor(options: LockModuleOptions = {}) {
    checkModuleOptions(options);
    const inRedis = usesRedis(options) || Boolean(options.redlockUrls?.length);
    this.lifecycle = new Lifecycle(options, (listener) =>
      inRedis ? new RedisStore(options, listener) : memoryStore(listener.onWake),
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
    checkLockCall(options, work);
    return await this.lifecycle.hold(planMutex(this.lifecycle, names), options, work);
  }

  /**
   * For work that is correct without the lock and only cheaper with it. It runs exactly once,
   * with no hold if the lock is busy or Redis is down or slow. A lost lock never replaces its
   * result, and the release is sent but not waited for.
   */
  async withBestEffortLock<T>(
    names: string | readonly string[],
    options: LockOptions,
    work: Work<T, Hold | undefined>,
  ): Promise<T> {
    checkLockCall(options, work);
    return await this.lifecycle.holdIfPossible(planMutex(this.lifecycle, names), options, work);
  }

  /** Runs the work beside other readers, while nobody else writes. */
  async withReadLock<T>(name: string, options: LockOptions, work: Work<T>): Promise<T> {
    checkLockCall(options, work);
    return new ReadWriteLock(this.lifecycle, name).read(options, work);
  }

  /** Runs the work while nobody else reads or writes. A reader gets `LockUpgradeError`. */
  async withWriteLock<T>(name: string, options: LockOptions, work: Work<T, WriteHold>): Promise<T> {
    checkLockCall(options, work);
    return new ReadWriteLock(this.lifecycle, name).write(options, work);
  }

  /** Runs the work with leased permits, which return when it ends or its process dies. */
  async withPermits<T>(name: string, options: PermitOptions, work: Work<T>): Promise<T> {
    checkLockCall(options, work);
    return this.lifecycle.hold(planPermits(this.lifecycle, name, options), options, work);
  }

  semaphore(name: string): Semaphore {
    return new Semaphore(this.lifecycle, name);
  }

  latch(name: string): Latch {
    return new Latch(this.lifecycle, name);
  }

  /** Runs the work without the caller's locks: for jobs that are only started under one. */
  detached<T>(work: () => T): T {
    return this.lifecycle.sections.detached(work);
  }

  counters(): LockCounters {
    const { counters } = this.lifecycle;
    return { ...counters, waitMs: Math.round(counters.waitMs) };
  }
}
