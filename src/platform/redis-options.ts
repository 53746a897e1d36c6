import { readFileSync } from 'node:fs';
import type { RedisConnectionOptions } from '../redis/index.js';
import type { Settings } from './config/settings.js';
import type { RedisHealth } from './redis-health.js';

/** The settings as a connection takes them. `user` tells the connections apart in `health`. */
export function redisOptions(
  user: string,
  settings: Settings,
  health: RedisHealth,
): RedisConnectionOptions {
  const { REDIS_CA_FILE, REDIS_SENTINEL_PASSWORD } = settings;
  return {
    redisUrl: settings.REDIS_URL,
    sentinels: settings.REDIS_SENTINELS,
    sentinelName: settings.REDIS_SENTINEL_NAME,
    clusterNodes: settings.REDIS_CLUSTER_NODES,
    redisOptions: {
      ...(REDIS_CA_FILE && { tls: { ca: readFileSync(REDIS_CA_FILE) } }),
      ...(REDIS_SENTINEL_PASSWORD && { sentinelPassword: REDIS_SENTINEL_PASSWORD }),
    },
    commandTimeoutMs: settings.REDIS_TIMEOUT_MS,
    slowMs: settings.REDIS_SLOW_MS,
    onAvailabilityChange: (available, cause) => health.recordAvailability(user, available, cause),
    onProblem: (problem) => health.recordProblem(user, problem),
    onError: (error) => health.recordError(user, error),
  };
}
