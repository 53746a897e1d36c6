import { Module } from '@nestjs/common';
import { EventsModule } from '../events/index.js';
import { WebhooksModule } from '../events/webhooks/webhooks.module.js';
import { SETTINGS, type Settings } from '../platform/config/settings.js';
import { RedisHealth } from '../platform/redis-health.js';
import { redisOptions } from '../platform/redis-options.js';
import { usesRedis } from '../redis/index.js';
import { SalesModule } from '../sales/sales.module.js';
import { SearchModule } from '../search/search.module.js';
import { StockModule } from '../stock/index.js';
import { CacheAdminController } from './cache-admin.controller.js';
import { ConsoleController } from './console/console.controller.js';
import { HealthController } from './health.controller.js';
import { MetricsController } from './metrics/metrics.controller.js';
import { Metrics } from './metrics/metrics.js';
import { RedisRoster } from './status/redis-roster.js';
import { Reporter } from './status/reporter.js';
import { Roster } from './status/roster.js';
import { StatusController } from './status/status.controller.js';

function chooseRoster(settings: Settings, health: RedisHealth, reporter: Reporter): Roster {
  const options = redisOptions('status', settings, health);
  if (!usesRedis(options)) {
    return { list: () => Promise.resolve({ redis: 'none', replicas: [reporter.report()] }) };
  }
  return new RedisRoster(options, reporter, settings.KEY_PREFIX);
}

@Module({
  imports: [EventsModule, SalesModule, SearchModule, StockModule, WebhooksModule],
  controllers: [
    ConsoleController,
    HealthController,
    StatusController,
    MetricsController,
    CacheAdminController,
  ],
  providers: [
    Reporter,
    Metrics,
    { provide: Roster, inject: [SETTINGS, RedisHealth, Reporter], useFactory: chooseRoster },
  ],
})
export class OpsModule {}
