export { CacheWarmer } from './cache-warmer.js';
export { CachedEndpoint } from './cached-endpoint.js';
export { CachingModule } from './caching.module.js';
export { PUBLIC_CACHE_CONTROL } from './hit-shortcut.js';
export { tableIds } from './table-ids.js';
export * from './preconditions.js';
