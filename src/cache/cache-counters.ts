import { Inject, Injectable, Logger } from '@nestjs/common';
import type { Source } from './cached.js';
import { CACHE_CONFIG, type CacheConfig, type CacheFailure, type CacheShed } from './options.js';

const WARN_EVERY_MS = 10_000;

/** Totals since this process started. */
@Injectable()
export class CacheCounters {
  /** Reads, by where their answer came from. */
  readonly reads: Record<Source, number> = {
    memory: 0,
    shared: 0,
    database: 0,
    joined: 0,
    stale: 0,
  };
  /** Loads from the database, background refreshes included. */
  loads = 0;
  /** Absent ids that a Bloom filter turned away. */
  ruledOut = 0;
  writes = 0;
  /** Errors that no caller got. */
  readonly failures: Record<CacheFailure['operation'], number> = {
    refresh: 0,
    write_through: 0,
    shared_tier: 0,
    id_filter: 0,
  };
  readonly #config: CacheConfig;
  readonly #warnedAt = new Map<string, number>();

  constructor(@Inject(CACHE_CONFIG) config: CacheConfig) {
    this.#config = config;
  }

  recordShed(shed: CacheShed): void {
    if (this.#config.onShed) this.#call(this.#config.onShed, shed);
    else this.#warn(`Shedding work: ${shed.reason}`, shed.prefix);
  }

  recordFailure(failure: CacheFailure): void {
    const { operation, prefix = 'the cache', error } = failure;
    this.failures[operation]++;
    if (this.#config.onFailure) this.#call(this.#config.onFailure, failure);
    else this.#warn(`Failed: ${operation}`, `${prefix}: ${String(error)}`);
  }

  /** Hooks run in timers and background work, where an error would end the process. */
  #call<T>(hook: (argument: T) => void, argument: T): void {
    try {
      hook(argument);
    } catch (error) {
      this.#warn('A hook failed', String(error));
    }
  }

  #warn(message: string, detail: string): void {
    if (performance.now() < (this.#warnedAt.get(message) ?? -Infinity) + WARN_EVERY_MS) return;
    this.#warnedAt.set(message, performance.now());
    new Logger('Cache').warn(`${message} (${detail})`);
  }
}
