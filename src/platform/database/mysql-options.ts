import { readFileSync } from 'node:fs';
import { connect, isIP, type Socket } from 'node:net';
import type { ConnectionOptions } from 'mysql2';
import type { Settings } from '../config/settings.js';

/** How to reach the server in `DATABASE_URL`: for the pool, the probe and the binlog reader. */
export function mysqlOptions(databaseUrl: string, settings: Settings): ConnectionOptions {
  const url = new URL(databaseUrl);
  const verify = settings.DATABASE_TLS === 'verify';
  const ca = settings.DATABASE_CA_FILE && readFileSync(settings.DATABASE_CA_FILE);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const port = Number(url.port || 3306);
  return {
    host,
    port,
    ...(verify && isIP(host) && { stream: () => connectToAddress(host, port) }),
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

/**
 * For an IP address, mysql2 gives TLS no name to check, and has no option for one. Node then takes
 * the socket's `_host`, which only a DNS lookup sets, and failing that checks for "localhost".
 */
function connectToAddress(host: string, port: number): Socket {
  return Object.assign(connect({ host, port, noDelay: true, keepAlive: true }), { _host: host });
}
