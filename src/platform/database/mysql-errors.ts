import type { Diagnosis } from '../diagnosis.js';
import { UnusableServer, type DriverError, type Failure } from './dialect.js';

export const READ_ONLY: Diagnosis = {
  cause: 'The server is read-only',
  fix: 'Point DATABASE_URL at the primary, or turn off read_only, super_read_only, innodb_read_only and transaction_read_only',
};

export const STATEMENT_BINLOG: Diagnosis = {
  cause: 'With binlog_format=STATEMENT, the server refuses writes at READ COMMITTED',
  fix: 'Set binlog_format=ROW',
};

export const SMALL_PACKETS: Diagnosis = {
  cause: 'max_allowed_packet is too small for large products and imports',
  fix: 'Set max_allowed_packet to 16M or more',
};

export const NO_PRIVILEGE: Diagnosis = {
  cause: 'The database user lacks a privilege',
  fix: 'Grant it ALL on its database',
};

const BAD_CERTIFICATE: Diagnosis = {
  cause: 'The TLS handshake failed',
  fix: "Check DATABASE_CA_FILE, and that the server's certificate names the host or IP address in DATABASE_URL",
};

/** Error numbers that only the server's operator can stop. */
const REFUSALS: [number[], Diagnosis][] = [
  [[1036, 1290, 1792, 1836, 1874, 1881], READ_ONLY],
  [[1665], STATEMENT_BINLOG],
  [[1153, 1301], SMALL_PACKETS],
  [[1044, 1142, 1143], NO_PRIVILEGE],
  [
    [1045, 1130, 1820, 1862, 3118, 4151],
    {
      cause: 'The server refuses the login',
      fix: 'Check the user and password in DATABASE_URL, DATABASE_TLS, and that the account is neither locked nor expired',
    },
  ],
  [
    [1040, 1203, 1226],
    {
      cause: 'The server, or the user, has reached a limit on connections or queries',
      fix: "Raise max_connections and the user's limits, or lower DATABASE_POOL_SIZE",
    },
  ],
  [[1021, 1114], { cause: 'The disk or a table is full', fix: 'Give the server more space' }],
  [
    [1197, 3100],
    {
      cause: 'The server could not log or replicate a transaction',
      fix: 'Check the replication group, and for a large import raise max_binlog_cache_size and group_replication_transaction_size_limit',
    },
  ],
];

const FAILURES = new Map<number | undefined, Failure>([
  [1213, 'deadlock'],
  [1062, 'constraint'], // duplicate key
  [1451, 'constraint'], // the row has children
  [1452, 'constraint'], // the parent row is gone
  [1205, 'busy'], // lock wait timeout
  [1412, 'busy'], // the table was altered under a snapshot
  [1969, 'busy'], // max_statement_time (MariaDB)
  [3024, 'busy'], // max_execution_time (MySQL)
  [1053, 'unavailable'], // shutting down
  [1180, 'unavailable'], // the commit failed
  [1317, 'unavailable'], // query killed
  [1927, 'unavailable'], // connection killed (MariaDB)
  [3101, 'unavailable'], // the replication group rolled the commit back
  [3796, 'unavailable'], // the member is not online in its group
  [4031, 'unavailable'], // wait_timeout passed (MySQL)
]);

export function classifyMysqlError(error: unknown): Failure | undefined {
  const { fatal, errno } = error as DriverError;
  return fatal || diagnoseMysqlError(error) ? 'unavailable' : FAILURES.get(errno);
}

export function diagnoseMysqlError(error: unknown): Diagnosis | undefined {
  if (error instanceof UnusableServer) return error.diagnosis;
  const { code, errno = 0 } = error as DriverError;
  if (code === 'HANDSHAKE_SSL_ERROR') return BAD_CERTIFICATE;
  return REFUSALS.find(([numbers]) => numbers.includes(errno))?.[1];
}
