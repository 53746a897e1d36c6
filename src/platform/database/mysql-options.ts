import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'mysql2';
import type { Settings } from '../config/settings.js';

/** How to reach the server in `DATABASE_URL`: for the pool, the probe and the binlog reader. */
export function mysqlOptions(databaseUrl: string, settings: Settings): ConnectionOptions {
  const url = new URL(databaseUrl);
  const verify = settings.DATABASE_TLS === 'verify';
  const ca = settings.DATABASE_CA_FILE && readFileSync(settings.DATABASE_CA_FILE);
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || 3306),
    user: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
    database: decodeURIComponent(url.pathname.slice(1)),
    ...(settings.DATABASE_TLS === 'off'
      ? // Without TLS, MySQL's default login encrypts the password with a key that it sends us.
        { allowPublicKeyRetrieval: true }
      : { ssl: { ca, rejectUnauthorized: verify, verifyIdentity: verify } }),
    charset: 'utf8mb4',
    connectTimeout: 3000,
    // BIGINT and SUM() come back as numbers, as they do from SQLite.
    supportBigNumbers: true,
    bigNumberStrings: false,
    decimalNumbers: true,
    // Otherwise a stack trace is captured for every query.
    trace: false,
  };
}
