import { readFileSync } from 'node:fs';
import type { RedisOptions } from 'ioredis';
import type { Settings } from './config/settings.js';

/** What every Redis connection needs beside its URL. */
export function redisOptions(settings: Settings): RedisOptions {
  return settings.REDIS_CA_FILE ? { tls: { ca: readFileSync(settings.REDIS_CA_FILE) } } : {};
}
