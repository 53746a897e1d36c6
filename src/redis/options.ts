import type { RedisOptions } from 'ioredis';
import type { RedisProblem } from './problems.js';

export interface RedisConnectionOptions {
  /**
   * `redis://[user:password@]host:port[/number]`, or `rediss://` for TLS. Beside `sentinels` or
   * `clusterNodes` it is optional, and its host is only the name that certificates must bear.
   */
  redisUrl?: string;
  /** The `host:port` of each Sentinel. Needs `sentinelName`. */
  sentinels?: string[];
  /** The name under which the Sentinels watch the master. */
  sentinelName?: string;
  /** The `host:port` of some nodes of a Redis Cluster. The rest are found through them. */
  clusterNodes?: string[];
  /** Passed to ioredis, for example `tls`. */
  redisOptions?: RedisOptions;
  /** How long Redis may stay silent before it counts as down. Default 1,000. */
  commandTimeoutMs?: number;
  /** While its replies take longer than this, work that can do without Redis does. Default 50. */
  slowMs?: number;
  /** Called once each time that Redis is lost, and once when it returns. */
  onAvailabilityChange?: (available: boolean, cause?: Error) => void;
  /** Called when Redis goes down, gets slow or denies us a right, and with nothing once it is well. */
  onProblem?: (problem: RedisProblem | undefined) => void;
  /** Called when a command that nobody waits for has failed, or was dropped. */
  onError?: (error: Error) => void;
}

export const DEFAULT_TIMEOUT_MS = 1000;
export const DEFAULT_SLOW_MS = 50;

export function usesRedis({ redisUrl, sentinels, clusterNodes }: RedisConnectionOptions): boolean {
  return Boolean(redisUrl || sentinels || clusterNodes);
}

/**
 * A part for keys that one script uses together. Cluster keeps all keys with the same text in
 * braces on one master. Elsewhere the name stays bare.
 */
export function hashTag({ clusterNodes }: RedisConnectionOptions, name: string): string {
  return clusterNodes ? `{${name}}` : name;
}

/** Reads `host:port`, or `[::1]:port`. */
export function parseAddress(address: string): { host: string; port: number } | undefined {
  const match = /^(?:([\w.-]+)|\[([\da-f:.]+)\]):(\d+)$/i.exec(address);
  const port = Number(match?.[3]);
  if (!match || port < 1 || port > 65_535) return undefined;
  return { host: match[1] ?? match[2]!, port };
}

/** Throws a TypeError that names the option. It repeats no value, which might hold a password. */
export function checkOptions(options: RedisConnectionOptions, keyPrefix: string): void {
  const { redisUrl, sentinels, sentinelName, clusterNodes, slowMs } = options;
  const demand = (holds: unknown, message: string): void => {
    if (!holds) throw new TypeError(message);
  };
  demand(usesRedis(options), 'One of redisUrl, sentinels and clusterNodes is needed');
  demand(
    !redisUrl || /^rediss?:$/.test(URL.parse(redisUrl)?.protocol ?? ''),
    'redisUrl must be a redis:// or rediss:// URL',
  );
  demand(!sentinels || !clusterNodes, 'sentinels and clusterNodes exclude each other');
  demand(!sentinels === !sentinelName, 'sentinels and sentinelName must be given together');
  demand(slowMs === undefined || slowMs > 0, 'slowMs must be a number above 0');
  for (const [name, list] of Object.entries({ sentinels, clusterNodes })) {
    const valid = Array.isArray(list) && list.length > 0 && list.every(parseAddress);
    demand(!list || valid, `${name} must be a list of one or more host:port`);
  }
  if (!clusterNodes) return;
  demand(
    !namesDatabase(redisUrl) && !options.redisOptions?.db,
    'redisUrl must not name a database beside clusterNodes: Redis Cluster has only number 0',
  );
  demand(
    !keyPrefix.includes('{}'),
    'keyPrefix must not have {} in it beside clusterNodes: that turns hash tags off',
  );
}

/** Whether the URL asks for a database other than the first. */
export function namesDatabase(redisUrl: string | undefined): boolean {
  return redisUrl !== undefined && Number(URL.parse(redisUrl)?.pathname.slice(1)) > 0;
}
