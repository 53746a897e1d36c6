import { Module } from '@nestjs/common';
import { RedisConnection } from '../redis/redis-connection.js';
import { SETTINGS, type Settings } from '../platform/config/settings.js';
import { RedisHealth } from '../platform/redis-health.js';
import { redisOptions } from '../platform/redis-options.js';
import { VERSION } from '../platform/version.js';
import { BinlogFollower } from './binlog/binlog-follower.js';
import { CacheClock } from './cache-clock.js';
import { CacheCounters } from './cache-counters.js';
import { CacheWarmer } from './cache-warmer.js';
import { CacheService } from './cache.service.js';
import { CachedTables } from './cached-tables.js';
import { EntryFetcher } from './entry-fetcher.js';
import { HitShortcut } from './http/hit-shortcut.js';
import { MemoryTier } from './tiers/memory-tier.js';
import { RedisTier } from './tiers/redis-tier.js';
import { NOTHING_SHARED, SharedTier } from './tiers/shared-tier.js';

async function openSharedTier(settings: Settings, health: RedisHealth): Promise<SharedTier> {
  if (!settings.REDIS_URL) return NOTHING_SHARED;
  const redis = new RedisConnection(settings.REDIS_URL, redisOptions('cache', settings, health));
  await redis.connect();
  // During a rolling upgrade, two releases must not serve each other's response shapes.
  return new RedisTier(redis, `${settings.KEY_PREFIX}cache:${VERSION}:`);
}

const offered = [
  CacheService,
  CacheWarmer,
  CachedTables,
  CacheCounters,
  MemoryTier,
  HitShortcut,
  BinlogFollower,
];

@Module({
  providers: [
    ...offered,
    CacheClock,
    EntryFetcher,
    { provide: SharedTier, inject: [SETTINGS, RedisHealth], useFactory: openSharedTier },
  ],
  exports: offered,
})
export class CacheModule {}
