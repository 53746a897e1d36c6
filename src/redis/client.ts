import { isIP } from 'node:net';
import { Cluster, Command, Redis, type RedisOptions } from 'ioredis';
import { DEFAULT_TIMEOUT_MS, parseAddress, type RedisConnectionOptions } from './options.js';

export type RedisClient = Redis | Cluster;

/** A client never queues or repeats a command, and leaves reconnecting to us. */
const FAIL_FAST = {
  lazyConnect: true,
  retryStrategy: null,
  enableOfflineQueue: false,
  autoResendUnfulfilledCommands: false,
  autoResubscribe: false,
  // ioredis would put its own prefix on keys, but not on channels or on keys that a script makes.
  keyPrefix: '',
} satisfies RedisOptions;

/** A client, not yet connected, for one server, for the master that Sentinel names, or for a Cluster. */
export function createClient(options: RedisConnectionOptions, attempt: number): RedisClient {
  const { sentinels, clusterNodes } = options;
  const redisUrl = options.redisUrl || 'redis://';
  const timeoutMs = options.commandTimeoutMs ?? DEFAULT_TIMEOUT_MS;
  const url = new URL(redisUrl);
  const tls = tlsFor(url, options.redisOptions?.tls);
  const username = decodeURIComponent(url.username) || options.redisOptions?.username;
  const password = decodeURIComponent(url.password) || options.redisOptions?.password;
  const common: RedisOptions = {
    connectTimeout: 2 * timeoutMs,
    disconnectTimeout: 0,
    ...options.redisOptions,
    tls,
    ...FAIL_FAST,
  };

  if (clusterNodes) {
    return new Cluster(addresses(clusterNodes, attempt), {
      redisOptions: { ...common, username, password },
      lazyConnect: true,
      enableOfflineQueue: false,
      clusterRetryStrategy: null,
      // With a delay, ioredis sends a command again whose reply was lost, and it may run twice.
      retryDelayOnFailover: 0,
      retryDelayOnClusterDown: 0,
      slotsRefreshTimeout: timeoutMs,
      // That check asks any node, even a frozen one. We ask the masters that we need.
      enableReadyCheck: false,
      // ioredis would look all names up first, and give up if one of them is gone.
      dnsLookup: (host, done) => done(null, host),
      natMap: common.natMap,
    });
  }
  if (sentinels) {
    return new Redis(redisUrl, {
      sentinelPassword: password,
      sentinelTLS: typeof tls === 'string' ? {} : tls,
      enableTLSForSentinelMode: true,
      sentinelCommandTimeout: timeoutMs,
      // Hears of a failover from the Sentinels, for the old master may go on answering.
      failoverDetector: true,
      sentinelReconnectStrategy: () => 1000,
      ...common,
      sentinels: addresses(sentinels, attempt),
      name: options.sentinelName,
      sentinelRetryStrategy: () => null,
    });
  }
  return new Redis(redisUrl, common);
}

/** ioredis sends no server name (SNI) by itself. An IP address is not allowed as one. */
function tlsFor(url: URL, given: RedisOptions['tls']): RedisOptions['tls'] {
  if (url.protocol !== 'rediss:' && !given) return undefined;
  // A string is the name of one of ioredis's own profiles.
  if (typeof given === 'string') return given;
  const named = url.hostname !== '' && !isIP(url.hostname.replace(/^\[|\]$/g, ''));
  return named ? { servername: url.hostname, ...given } : { ...given };
}

/** Each attempt begins with another address, so that a frozen one cannot use up all of them. */
function addresses(list: string[], attempt: number): { host: string; port: number }[] {
  return list.map((_, index) => parseAddress(list[(index + attempt) % list.length]!)!);
}

/** The masters that keys with this prefix live on: one, unless a Cluster spreads them. */
export function mastersOf(client: RedisClient, keyPrefix: string): Redis[] {
  if (!(client instanceof Cluster)) return [client];
  const masters = client.nodes('master');
  if (!/\{.+\}/s.test(keyPrefix)) return masters;
  const [owner] = client.slots[new Command('get', [keyPrefix]).getSlot()] ?? [];
  return masters.filter(({ options }) => `${options.host}:${options.port}` === owner);
}

/** Closes every socket at once. `disconnect` alone would first send what is still buffered. */
export function destroy(client: RedisClient): void {
  const nodes = client instanceof Cluster ? client.nodes() : [client];
  client.disconnect();
  for (const node of nodes) node.stream?.destroy();
}
