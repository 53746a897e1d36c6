import type { ConnectionOptions } from 'mysql2';
import type { Queryable } from './binlog-options.js';
import { streamBinlog, type Position } from './binlog-stream.js';

/** A server that lacks one of these variables also lacks the feature. */
const REQUIRED = {
  log_bin: { value: 'ON', fix: 'start the server with --log-bin' },
  binlog_format: { value: 'ROW', fix: 'start the server with --binlog-format=ROW' },
  binlog_transaction_compression: { value: 'OFF', fix: 'turn it off' },
  binlog_row_value_options: { value: '', fix: "run SET PERSIST binlog_row_value_options = ''" },
};

const ACCESS_DENIED = [1045, 1227];

/** The server is set up so that its log cannot be followed. The message names the fix. */
export class BinlogSettingError extends Error {}

/** The server whose log is read. */
export interface BinlogServer {
  serverId: number;
  /** The spellings that our database's name may have in the log. */
  databases: string[];
}

/** Where the server will write its next event. */
export async function endOfBinlog(database: Queryable): Promise<Position> {
  const logs = await database.query<{ Log_name: string; File_size: number }[]>('SHOW BINARY LOGS');
  const last = logs.at(-1)!;
  return { file: last.Log_name, position: Number(last.File_size) };
}

/** Throws, naming the fix, unless the server logs the database's changes in a form that we read. */
export async function inspectSource(database: Queryable, name: string): Promise<BinlogServer> {
  const rows = await database.query<{ Variable_name: string; Value: string }[]>(
    'SHOW GLOBAL VARIABLES WHERE Variable_name IN (?)',
    [[...Object.keys(REQUIRED), 'server_id', 'lower_case_table_names', 'version']],
  );
  const variables = Object.fromEntries(rows.map((row) => [row.Variable_name, row.Value]));
  for (const [variable, { value, fix }] of Object.entries(REQUIRED)) {
    const actual = variables[variable] ?? value;
    if (actual === value) continue;
    throw new BinlogSettingError(
      `BINLOG needs ${variable}=${value || "''"}, not ${actual}: ${fix}.`,
    );
  }

  const databases = variables.lower_case_table_names === '0' ? [name] : [name, name.toLowerCase()];
  await checkFilters(database, variables.version!, databases);
  return { serverId: Number(variables.server_id), databases };
}

async function checkFilters(database: Queryable, version: string, names: string[]): Promise<void> {
  // MySQL renamed the statement in 8.2, and dropped the old name in 8.4.
  const hasOldName = /MariaDB|^5\.|^8\.[01]\./.test(version);
  const [{ Binlog_Do_DB: only, Binlog_Ignore_DB: ignored }] = await database.query<
    [{ Binlog_Do_DB: string; Binlog_Ignore_DB: string }]
  >(hasOldName ? 'SHOW MASTER STATUS' : 'SHOW BINARY LOG STATUS');
  const isIn = (list: string): boolean => list.split(',').some((name) => names.includes(name));
  // With a list of databases to log, the server does not look at the list to ignore.
  if (only ? isIn(only) : !isIn(ignored)) return;
  const name = names.at(-1)!;
  const fix = only ? `with --binlog-do-db=${name} too` : `without --binlog-ignore-db=${name}`;
  throw new BinlogSettingError(
    `BINLOG needs the database ${name} in the binary log: start the server ${fix}.`,
  );
}

/** Throws, naming the fix, unless this user can follow this server's binary log. */
export async function checkBinlog(
  database: Queryable,
  server: ConnectionOptions,
): Promise<BinlogServer> {
  try {
    const source = await inspectSource(database, server.database!);
    // Grants can come through roles and wildcards, so the only sure test is to read an event.
    const done = new AbortController();
    const from = await endOfBinlog(database);
    await streamBinlog({ server, tables: {}, from, signal: done.signal }, () => done.abort());
    return source;
  } catch (error) {
    if (!ACCESS_DENIED.includes((error as { errno: number }).errno)) throw error;
    const grant = `GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO '${server.user}'@'…'`;
    throw new Error(`BINLOG needs privileges that the user lacks. Run: ${grant}`, { cause: error });
  }
}
