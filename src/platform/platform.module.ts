import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER, APP_PIPE } from '@nestjs/core';
import { BackgroundJobs } from './background-jobs.js';
import { SETTINGS, type Settings } from './config/settings.js';
import { DatabaseModule } from './database/database.module.js';
import { DirectControllers } from './http/direct-routes.js';
import { ProblemFilter } from './http/problem.filter.js';
import { ValidationPipe } from './http/validation.pipe.js';
import { Overload } from './overload.js';
import { RedisHealth } from './redis-health.js';

/** What every feature may inject: `SETTINGS`, `Database`, and the health of both servers. */
@Module({})
export class PlatformModule {
  static forRoot(settings: Settings): DynamicModule {
    return {
      module: PlatformModule,
      global: true,
      imports: [DatabaseModule],
      providers: [
        { provide: SETTINGS, useValue: settings },
        RedisHealth,
        Overload,
        BackgroundJobs,
        DirectControllers,
        { provide: APP_FILTER, useClass: ProblemFilter },
        { provide: APP_PIPE, useClass: ValidationPipe },
      ],
      exports: [SETTINGS, DatabaseModule, RedisHealth, Overload, BackgroundJobs],
    };
  }
}
