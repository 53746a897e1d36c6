import type { LockService } from '../lock/index.js';
import { usesRedis, type RedisConnectionOptions } from '../redis/index.js';
import type { BinlogOptions } from './binlog/binlog-options.js';
import type { CachedTable } from './cached-tables.js';
import type { ClockStore } from './clock/clock-store.js';
import { CacheMisuseError } from './errors.js';

export type CacheLocks = Pick<LockService, 'withBestEffortLock'>;
export const CACHE_LOCKS = Symbol('CACHE_LOCKS');

/** Work that was refused or dropped because there was too much of it. */
export interface CacheShed {
  reason:
    /** A read was refused: too many entries were loading. */
    | 'too_many_loads'
    /** A read waited for `readTimeoutMs`. */
    | 'read_timeout'
    /** A load was dropped before it began: all its readers had left. */
    | 'load_dropped';
  prefix: string;
}

/** An error that no caller gets, because the cache went on without that work. */
export interface CacheFailure {
  operation: 'refresh' | 'write_through' | 'shared_tier' | 'id_filter';
  error: unknown;
  prefix?: string;
}

/** Without a Redis address, each process keeps its entries to itself. They are still never stale. */
export interface CacheModuleOptions extends RedisConnectionOptions {
  /** Where the tags' versions are kept: `new TypeOrmClockStore(dataSource)`. */
  clock: ClockStore;
  /**
   * Required with Redis. Processes share entries only if they have the same version, so it must
   * change whenever the shape of a cached value does. `hashOfCode` gives one that always will.
   */
  version?: string;
  /** Put before every key in Redis. */
  keyPrefix?: string;
  /** The tables that entries are made from. A write to one outside `CacheService.write` fails. */
  tables?: (string | CachedTable)[];
  /** Follow MySQL's or MariaDB's binary log, so that direct SQL on `tables` invalidates too. */
  binlog?: BinlogOptions;
  /** The application's own locks. By default the cache opens its own, on the same Redis. */
  locks?: CacheLocks;
  /** How long a value is kept. Default 3,600. */
  ttlSeconds?: number;
  /** How long `null` is kept; 0 for not at all. Default 30. */
  nullTtlSeconds?: number;
  /** Each TTL is shortened at random by up to this much. Default 10. */
  jitterPercent?: number;
  /** The size of the memory tier. Default 32. */
  memoryMb?: number;
  /** Loads that may run at once. Default 8, and never more than four fifths of the database pool. */
  maxLoads?: number;
  /** How long a read waits for a load. A load is given up after eight times that. Default 4,000. */
  readTimeoutMs?: number;
  /** How long a dead process keeps the lock of a key that it was loading. Default 2,000. */
  lockLeaseMs?: number;
  /** Takes the place of the warning that is logged. */
  onShed?: (shed: CacheShed) => void;
  /** Takes the place of the warning that is logged. */
  onFailure?: (failure: CacheFailure) => void;
}

const NUMBERS = {
  ttlSeconds: { fallback: 3600, min: 0.001, max: 31_536_000 },
  nullTtlSeconds: { fallback: 30, min: 0, max: 31_536_000 },
  jitterPercent: { fallback: 10, min: 0, max: 50 },
  memoryMb: { fallback: 32, min: 1, max: 1_048_576 },
  maxLoads: { fallback: 8, min: 1, max: 10_000 },
  readTimeoutMs: { fallback: 4000, min: 1, max: 3_600_000 },
  lockLeaseMs: { fallback: 2000, min: 300, max: 3_600_000 },
};
type NumberOption = keyof typeof NUMBERS;

/** The options, checked and with their defaults. */
export type CacheConfig = CacheModuleOptions & Record<NumberOption, number>;
export const CACHE_CONFIG = Symbol('CACHE_CONFIG');

export function toConfig(options: CacheModuleOptions): CacheConfig {
  if (!options.clock) {
    throw new CacheMisuseError('clock is required, such as new TypeOrmClockStore(dataSource)');
  }
  if (usesRedis(options) && !options.version) {
    throw new CacheMisuseError('version is required with Redis, such as hashOfCode(folder)');
  }
  const config = { ...options } as CacheConfig;
  for (const name of Object.keys(NUMBERS) as NumberOption[]) {
    checkNumber(name, options[name]);
    config[name] = options[name] ?? NUMBERS[name].fallback;
  }
  // Slots beyond the pool would only queue there, where no cache has a share and writes wait too.
  const poolShare = Math.max(1, Math.floor(options.clock.poolSize * 0.8));
  return { ...config, maxLoads: Math.min(config.maxLoads, poolShare) };
}

export function checkNumber(name: NumberOption, value: number | undefined): void {
  const { min, max } = NUMBERS[name];
  if (value === undefined || (typeof value === 'number' && value >= min && value <= max)) return;
  throw new CacheMisuseError(`${name} must be a number from ${min} to ${max}, not ${value}`);
}
