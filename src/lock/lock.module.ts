import { Module, type DynamicModule, type FactoryProvider } from '@nestjs/common';
import { LockService } from './lock.service.js';
import type { LockModuleOptions } from './options.js';

export interface LockModuleAsyncOptions {
  imports?: DynamicModule['imports'];
  inject?: FactoryProvider['inject'];
  useFactory: FactoryProvider<LockModuleOptions>['useFactory'];
}

/** Provides `LockService` to the whole application. */
@Module({})
export class LockModule {
  static forRoot(options: LockModuleOptions = {}): DynamicModule {
    return LockModule.forRootAsync({ useFactory: () => options });
  }

  static forRootAsync({ imports, inject, useFactory }: LockModuleAsyncOptions): DynamicModule {
    const create = async (...injected: unknown[]): Promise<LockService> =>
      new LockService(await useFactory(...injected));
    return {
      module: LockModule,
      global: true,
      imports: imports ?? [],
      providers: [{ provide: LockService, inject: inject ?? [], useFactory: create }],
      exports: [LockService],
    };
  }
}
