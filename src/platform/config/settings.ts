import { hostname } from 'node:os';
import { z } from 'zod';
import { namesDatabase, parseAddress } from '../../redis/index.js';
import { file, flag, host, list, mysqlUrl, redisUrl, token, whole } from './setting-types.js';

/** Injection token of the checked {@link Settings}. */
export const SETTINGS = Symbol('SETTINGS');

const addresses = list(z.string().refine(parseAddress, 'expected host:port, comma-separated'));

const fields = z.object({
  HOST: z.string().default('127.0.0.1'),
  PORT: whole(0, 65_535).default(3000),
  REPLICA_ID: z
    .string()
    .regex(/^[!-~]{1,128}$/, 'expected up to 128 printable ASCII characters without spaces')
    .optional(),
  LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  CORS_ORIGINS: list(
    z
      .string()
      .regex(/^(\*|https?:\/\/[^/\s]+)$/, 'expected * or origins like https://shop.example'),
  ).default([]),

  DATABASE_URL: mysqlUrl.optional(),
  DATABASE_TLS: z.enum(['off', 'required', 'verify']).default('off'),
  DATABASE_CA_FILE: file.optional(),
  DATABASE_POOL_SIZE: whole(1, 1000).default(10),
  DATA_DIR: z.string().default('./data'),

  REDIS_URL: redisUrl.optional(),
  REDIS_SENTINELS: addresses.optional(),
  REDIS_SENTINEL_NAME: z.string().optional(),
  REDIS_SENTINEL_PASSWORD: z.string().optional(),
  REDIS_CLUSTER_NODES: addresses.optional(),
  REDLOCK_URLS: list(redisUrl)
    .refine(
      (urls) => urls.length % 2 === 1,
      'expected an odd number of servers: a vote must not tie',
    )
    .refine((urls) => new Set(urls).size === urls.length, 'expected each server once')
    .optional(),
  REDIS_CA_FILE: file.optional(),
  REDIS_TIMEOUT_MS: whole(50, 2000).default(1000),
  REDIS_SLOW_MS: whole(10, 2000).default(50),
  KEY_PREFIX: z.string().default('catalog:'),
  LOCK_LEASE_MS: whole(300, 60_000).default(2000),

  ADMIN_TOKEN: list(token).default([]),
  SERVICE_TOKEN: list(token).default([]),
  METRICS_TOKEN: list(token).default([]),

  CACHE_TTL_SECONDS: whole(1, 604_800).default(3600),
  CACHE_NULL_TTL_SECONDS: whole(0, 3600).default(30),
  CACHE_JITTER_PERCENT: whole(0, 50).default(10),
  CACHE_MEMORY_MB: whole(1, 16_384).default(32),
  CACHE_MAX_LOADS: whole(1, 1000).default(8),
  CACHE_WARM_ON_START: flag.default(true),
  BINLOG: flag.default(false),

  SEARCH_MAX_PRODUCTS: whole(0, 16_000_000).default(2_000_000),

  STOCK_QUEUE_LIMIT: whole(2, 1_000_000).default(10_000),
  LOW_STOCK_THRESHOLD: whole(0, 1_000_000_000).default(0),
  STOCK_PACK_AFTER_MINUTES: whole(0, 525_600).default(60),
  STOCK_KEY_RETENTION_DAYS: whole(0, 36_500).default(0),
  STOCK_LEDGER_RETENTION_DAYS: whole(0, 36_500).default(0),

  EVENT_RETENTION_DAYS: whole(0, 36_500).default(30),

  WEBHOOK_HOSTS: list(host).default([]),
  WEBHOOK_TIMEOUT_MS: whole(100, 60_000).default(15_000),

  EXPORT_STALL_MS: whole(100, 600_000).default(30_000),

  SEED_DEMO: flag.default(false),
  CURRENCY: z
    .string()
    .toUpperCase()
    .refine(
      (code) => Intl.supportedValuesOf('currency').includes(code),
      'expected an ISO 4217 code such as USD',
    )
    .default('USD'),
});

const schema = fields
  .refine((s) => !s.DATABASE_URL || s.ADMIN_TOKEN.length > 0, {
    path: ['ADMIN_TOKEN'],
    error: 'required with DATABASE_URL: expected at least 16 characters',
  })
  .refine((s) => s.DATABASE_URL || !s.BINLOG, {
    path: ['BINLOG'],
    error: 'needs DATABASE_URL: SQLite has no binary log',
  })
  .refine((s) => !s.DATABASE_CA_FILE || s.DATABASE_TLS === 'verify', {
    path: ['DATABASE_CA_FILE'],
    error: 'has no effect unless DATABASE_TLS is verify',
  })
  .refine((s) => !s.REDIS_CA_FILE || s.REDIS_URL?.startsWith('rediss:'), {
    path: ['REDIS_CA_FILE'],
    error: 'needs a rediss:// address in REDIS_URL',
  })
  .refine((s) => !s.REDIS_SENTINELS || s.REDIS_SENTINEL_NAME, {
    path: ['REDIS_SENTINEL_NAME'],
    error: 'required with REDIS_SENTINELS: expected the name under which they watch the master',
  })
  .refine((s) => s.REDIS_SENTINELS || !(s.REDIS_SENTINEL_NAME || s.REDIS_SENTINEL_PASSWORD), {
    path: ['REDIS_SENTINELS'],
    error: 'required with REDIS_SENTINEL_NAME or REDIS_SENTINEL_PASSWORD',
  })
  .refine((s) => !s.REDIS_CLUSTER_NODES || !s.REDIS_SENTINELS, {
    path: ['REDIS_CLUSTER_NODES'],
    error: 'cannot be set beside REDIS_SENTINELS: choose one',
  })
  .refine((s) => !s.REDIS_CLUSTER_NODES || !namesDatabase(s.REDIS_URL), {
    path: ['REDIS_URL'],
    error: 'cannot name a database with REDIS_CLUSTER_NODES: Redis Cluster has only number 0',
  })
  .refine((s) => !s.REDIS_CLUSTER_NODES || !s.KEY_PREFIX.includes('{}'), {
    path: ['KEY_PREFIX'],
    error: 'cannot have {} in it with REDIS_CLUSTER_NODES: that turns hash tags off',
  })
  .refine((s) => s.REDIS_URL || s.REDIS_SENTINELS || s.REDIS_CLUSTER_NODES || !s.REDLOCK_URLS, {
    path: ['REDLOCK_URLS'],
    error: 'needs REDIS_URL, which carries the cache and the wake-ups',
  })
  .transform((s) => ({ ...s, REPLICA_ID: s.REPLICA_ID ?? `${hostname()}:${s.PORT}` }));

export type Settings = z.output<typeof schema>;

/** Checks every setting at once. The error names each bad one, and never repeats its value. */
export function parseSettings(environment: Record<string, string | undefined>): Settings {
  // `NAME=` in a .env file or a compose file means "not set".
  const given = Object.entries(environment).filter(([, value]) => value !== '');
  const result = schema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  const lines = result.error.issues.map(({ path, message }) => `  ${String(path[0])}: ${message}`);
  throw new Error(['Invalid settings:', ...new Set(lines)].join('\n'));
}
