import type { Connection } from 'mysql2';
import type { Socket } from 'node:net';
import { UnusableServer } from './dialect.js';
import { READ_ONLY } from './mysql-errors.js';

/** Every connection sets these, so that no default of the server changes what a statement does. */
const SESSION_VARIABLES = [
  // The driver's escaping is unsafe under NO_BACKSLASH_ESCAPES.
  "sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'",
  'autocommit = 1',
  "completion_type = 'NO_CHAIN'",
  'foreign_key_checks = 1',
  'unique_checks = 1',
  'sql_auto_is_null = 0',
  'sql_safe_updates = 0',
  'sql_big_selects = 1',
  'sql_select_limit = 18446744073709551615',
  // Seconds to wait for a row, and for a table. The second is a day or a year by default.
  'innodb_lock_wait_timeout = 3',
  'lock_wait_timeout = 3',
];

/** We bound our own work, and an audit may take an hour. MariaDB reads one comment, MySQL the other. */
const NO_TIME_LIMIT = '/*M! max_statement_time = 0, */ /*!80000 max_execution_time = 0, */';

export const SET_UP_SESSION = `SET SESSION ${NO_TIME_LIMIT} ${SESSION_VARIABLES.join(', ')}`;

/** A column that says whether the server takes writes, and which server it is. */
export const SERVER_COLUMN = `CONCAT_WS(' ', @@read_only, @@innodb_read_only,
  CRC32(CONCAT_WS(' ', @@hostname, @@port, @@server_id, @@datadir))) AS server`;

export interface ServerRow {
  server: string;
}

/** A read-only server may lag behind the primary, so nothing that it says can pass for current. */
export function assertPrimary({ server }: ServerRow): void {
  if (!/^((0|OFF) ){2}/.test(server)) throw new UnusableServer(READ_ONLY);
}

/** mysql2's own `destroy()` waits for the server to close, and leaves running queries pending. */
export function cut(connection: Connection): void {
  socketOf(connection).destroy();
}

export function socketOf(connection: Connection): Socket {
  return (connection as Connection & { stream: Socket }).stream;
}
