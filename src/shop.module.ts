import { Module, type DynamicModule } from '@nestjs/common';
import { CachingModule } from './caching/index.js';
import { CatalogModule } from './catalog/catalog.module.js';
import { EventsModule } from './events/index.js';
import { ExportModule } from './files/export/export.module.js';
import { ImportModule } from './files/import/import.module.js';
import { LockModule } from './lock/index.js';
import type { Settings } from './platform/config/settings.js';
import { Database } from './platform/database/database.js';
import { PlatformModule } from './platform/platform.module.js';
import { RedisHealth } from './platform/redis-health.js';
import { redisOptions } from './platform/redis-options.js';
import { SalesModule } from './sales/sales.module.js';
import { StockModule } from './stock/index.js';
import { TokensModule } from './tokens/tokens.module.js';
import { UsersModule } from './users/users.module.js';

/** The features and what they stand on: all that a server and a command-line run have in common. */
@Module({
  imports: [
    CatalogModule,
    EventsModule,
    ExportModule,
    ImportModule,
    SalesModule,
    StockModule,
    TokensModule,
    UsersModule,
  ],
})
export class ShopModule {
  static forRoot(settings: Settings): DynamicModule {
    const locks = LockModule.forRootAsync({
      inject: [Database, RedisHealth],
      useFactory: (database: Database, redis: RedisHealth) => ({
        redlockUrls: settings.REDLOCK_URLS,
        ...redisOptions('locks', settings, redis),
        keyPrefix: settings.KEY_PREFIX,
        beforeAcquire: () => database.assertNoSession('Taking a lock'),
        onMemberChange: (host, available) => redis.recordMember(host, available),
      }),
    });
    return {
      module: ShopModule,
      imports: [PlatformModule.forRoot(settings), locks, CachingModule],
    };
  }
}
