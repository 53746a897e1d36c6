import { readFileSync } from 'node:fs';
import type { RedisOptions } from 'ioredis';
import type { Settings } from './config/settings.js';
import type { RedisHealth } from './redis-health.js';

interface ConnectionOptions {
  redisOptions: RedisOptions;
  commandTimeoutMs: number;
  onAvailabilityChange: (available: boolean, cause?: Error) => void;
}

/** What each user of Redis needs beside the URL. */
export function redisOptions(
  user: string,
  { REDIS_CA_FILE, REDIS_TIMEOUT_MS }: Settings,
  health: RedisHealth,
): ConnectionOptions {
  return {
    redisOptions: REDIS_CA_FILE ? { tls: { ca: readFileSync(REDIS_CA_FILE) } } : {},
    commandTimeoutMs: REDIS_TIMEOUT_MS,
    onAvailabilityChange: (available, cause) => health.record(user, available, cause),
  };
}
