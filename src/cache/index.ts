export { CacheCounters } from './cache-counters.js';
export type { CachePolicy, CacheRead, LoadContext, Loader } from './cache-policy.js';
export { CacheModule, type CacheModuleAsyncOptions } from './cache.module.js';
export { CacheService, type Written } from './cache.service.js';
export { CachedTables, type CachedTable } from './cached-tables.js';
export { FRESHNESS_MS } from './clock/cache-clock.js';
export * from './decorators.js';
export * from './errors.js';
export { hashOfCode } from './hash-of-code.js';
export type { CacheFailure, CacheModuleOptions, CacheShed } from './options.js';
export { withReadSignal } from './context.js';
export { ALL, tagOf, type Tag } from './tags.js';
export { MemoryTier } from './tiers/memory-tier.js';

// The clock's port, and its adapter for TypeORM.
export * from './clock/clock-store.js';
export { CacheClockMigration } from './typeorm/cache-clock-migration.js';
export type { PollRow } from './typeorm/clock-sql.js';
export { TypeOrmClockStore, type TypeOrmWriteOptions } from './typeorm/typeorm-clock-store.js';

// Optional: HTTP responses, the id filter, local copies, table watches and the binary log.
export { BinlogFollower } from './binlog/binlog-follower.js';
export type { BinlogOptions } from './binlog/binlog-options.js';
export type { OutsideChanges, RowChange } from './binlog/outside-changes.js';
export { Cached, type Source } from './cached.js';
export { CachedResponseInterceptor } from './http/cached-response.interceptor.js';
export { represent, type Representation } from './http/representation.js';
export type { IdFilter, IdSource } from './id-filter.js';
export type { LocalCopy, LocalCopyOptions } from './local-copy.js';
export type { Payload } from './payload.js';
export type { Stamp } from './clock/stamp.js';
export type { TableChanges, TableWatch } from './table-watch.js';
