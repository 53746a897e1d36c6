import { Module, type DynamicModule, type FactoryProvider, type Provider } from '@nestjs/common';
import { LockService } from '../lock/index.js';
import { BinlogFollower } from './binlog/binlog-follower.js';
import { CacheCounters } from './cache-counters.js';
import { CacheReader } from './cache-reader.js';
import { CacheService } from './cache.service.js';
import { CachedTables } from './cached-tables.js';
import { CacheClock } from './clock/cache-clock.js';
import { EntryFetcher } from './loading/entry-fetcher.js';
import { CACHE_CONFIG, CACHE_LOCKS, toConfig } from './options.js';
import type { CacheConfig, CacheLocks, CacheModuleOptions } from './options.js';
import { MemoryTier } from './tiers/memory-tier.js';
import { RedisTier } from './tiers/redis-tier.js';

export interface CacheModuleAsyncOptions {
  imports?: DynamicModule['imports'];
  inject?: FactoryProvider['inject'];
  useFactory: FactoryProvider<CacheModuleOptions>['useFactory'];
}

/** Nest opens and closes whatever a factory returns, so borrowed locks show only this method. */
function locksFor(config: CacheConfig): CacheLocks {
  const { locks } = config;
  if (locks) return { withBestEffortLock: locks.withBestEffortLock.bind(locks) };
  // The tier's connection reports on Redis; a second one would say everything twice.
  const options = { ...config, onAvailabilityChange: undefined, onProblem: undefined };
  return new LockService(options);
}

async function openRedisTier(config: CacheConfig, counters: CacheCounters): Promise<RedisTier> {
  const tier = new RedisTier(config, counters);
  await tier.connect();
  return tier;
}

const PROVIDERS: Provider[] = [
  CacheService,
  CacheCounters,
  CacheClock,
  CacheReader,
  EntryFetcher,
  MemoryTier,
  BinlogFollower,
  { provide: RedisTier, inject: [CACHE_CONFIG, CacheCounters], useFactory: openRedisTier },
  { provide: CACHE_LOCKS, inject: [CACHE_CONFIG], useFactory: locksFor },
  {
    provide: CachedTables,
    inject: [CACHE_CONFIG],
    useFactory: ({ tables }: CacheConfig) => new CachedTables(tables),
  },
];

/** Provides `CacheService` to the whole application. */
@Module({})
export class CacheModule {
  static forRoot(options: CacheModuleOptions): DynamicModule {
    return CacheModule.forRootAsync({ useFactory: () => options });
  }

  static forRootAsync({ imports, inject, useFactory }: CacheModuleAsyncOptions): DynamicModule {
    const configure = async (...injected: unknown[]): Promise<CacheConfig> =>
      toConfig(await useFactory(...injected));
    return {
      module: CacheModule,
      global: true,
      imports: imports ?? [],
      providers: [
        { provide: CACHE_CONFIG, inject: inject ?? [], useFactory: configure },
        ...PROVIDERS,
      ],
      exports: [CacheService, CacheCounters, CachedTables, MemoryTier, BinlogFollower],
    };
  }
}
