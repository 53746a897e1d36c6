import { Test } from '@nestjs/testing';
import { randomUUID } from 'node:crypto';
import { DataSource } from 'typeorm';
import { onTestFinished, vi } from 'vitest';
import {
  CacheClockMigration,
  type CacheFailure,
  CacheModule,
  type CacheModuleOptions,
  CacheService,
  type CacheShed,
  MemoryTier,
  TypeOrmClockStore,
} from '../../src/cache/index.js';
import { LibsqlDriver } from '../../src/platform/database/libsql-driver.js';
import { sharedRedis } from '../support/servers.js';

// The cache as another application has it: on that application's DataSource, with no shop.

export const SQLITE = { type: 'better-sqlite3', driver: LibsqlDriver, database: ':memory:' };

export const openDataSource = (options: object = SQLITE) =>
  new DataSource({
    migrations: [CacheClockMigration],
    migrationsRun: true,
    ...options,
  } as any).initialize();

/** Options with which several caches share their entries. */
export const sharing = () => ({ ...sharedRedis(), keyPrefix: `${randomUUID()}:`, version: '1' });

/** One process's cache, until the test ends. By default on a new SQLite database, without Redis. */
export async function openCache(options: Partial<CacheModuleOptions> = {}) {
  const [shed, failures] = [[] as CacheShed[], [] as CacheFailure[]];
  const clock = options.clock ?? new TypeOrmClockStore(await openDataSource());
  const module = CacheModule.forRoot({
    clock,
    onShed: (each) => shed.push(each),
    onFailure: (each) => failures.push(each),
    ...options,
  });
  const app = await (await Test.createTestingModule({ imports: [module] }).compile()).init();
  onTestFinished(() => app.close());
  return { app, clock, cache: app.get(CacheService), memory: app.get(MemoryTier), shed, failures };
}

export const waitFor = (check: () => unknown) =>
  vi.waitFor(check, { timeout: 20_000, interval: 10 });
