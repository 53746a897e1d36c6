import { Global, Module } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { CacheModule, hashOfCode } from '../cache/index.js';
import type { BinlogOptions, CacheModuleOptions } from '../cache/index.js';
import { LockService } from '../lock/index.js';
import { SETTINGS, type Settings } from '../platform/config/settings.js';
import { DatabaseHealth } from '../platform/database/database-health.js';
import { Database } from '../platform/database/database.js';
import { mysqlOptions } from '../platform/database/mysql-options.js';
import { Overload } from '../platform/overload.js';
import { RedisHealth } from '../platform/redis-health.js';
import { redisOptions } from '../platform/redis-options.js';
import { ThrottledLog } from '../platform/throttled-log.js';
import { VERSION } from '../platform/version.js';
import { CacheWarmer } from './cache-warmer.js';
import { DatabaseClockStore } from './database-clock-store.js';
import { HitShortcut } from './hit-shortcut.js';

/** During a rolling upgrade, two builds must not serve each other's response shapes. */
const CACHE_VERSION = `${VERSION}-${hashOfCode(new URL('..', import.meta.url))}`;

function binlogOptions(settings: Settings, database: Database): BinlogOptions {
  return {
    server: mysqlOptions(settings.DATABASE_URL!, settings),
    database: { query: (sql, parameters) => database.read((db) => db.query(sql, parameters)) },
  };
}

function cacheOptions(
  settings: Settings,
  dataSource: DataSource,
  database: Database,
  databaseHealth: DatabaseHealth,
  redisHealth: RedisHealth,
  locks: LockService,
  overload: Overload,
): CacheModuleOptions {
  const log = new ThrottledLog('Cache');
  return {
    ...redisOptions('cache', settings, redisHealth),
    clock: new DatabaseClockStore(dataSource, database, databaseHealth),
    locks,
    binlog: settings.BINLOG ? binlogOptions(settings, database) : undefined,
    version: CACHE_VERSION,
    keyPrefix: settings.KEY_PREFIX,
    ttlSeconds: settings.CACHE_TTL_SECONDS,
    nullTtlSeconds: settings.CACHE_NULL_TTL_SECONDS,
    jitterPercent: settings.CACHE_JITTER_PERCENT,
    memoryMb: settings.CACHE_MEMORY_MB,
    maxLoads: settings.CACHE_MAX_LOADS,
    lockLeaseMs: settings.LOCK_LEASE_MS,
    onShed: ({ reason, prefix }) => overload.record(`cache_${reason}`, { prefix }),
    onFailure: ({ operation, prefix, error }) =>
      log.warn(`Cache work failed: ${operation}`, { prefix, err: error }),
  };
}

const cache = CacheModule.forRootAsync({
  inject: [SETTINGS, DataSource, Database, DatabaseHealth, RedisHealth, LockService, Overload],
  useFactory: cacheOptions,
});

/** The cache library, set up for this service. Every feature may inject what both export. */
@Global()
@Module({
  imports: [cache],
  providers: [CacheWarmer, HitShortcut],
  exports: [CacheWarmer, HitShortcut],
})
export class CachingModule {}
