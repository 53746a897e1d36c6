import type { ConnectionOptions } from 'mysql2';
import type { Database } from '../../platform/database/database.js';
import { streamBinlog, type Position } from './binlog-stream.js';

const REQUIRED = {
  log_bin: { value: 'ON', fix: 'start the server with --log-bin' },
  binlog_format: { value: 'ROW', fix: 'start the server with --binlog-format=ROW' },
  binlog_transaction_compression: { value: 'OFF', fix: 'turn it off' },
};

const ACCESS_DENIED = [1045, 1227];

/** Where the server will write its next event. */
export async function endOfBinlog(database: Database): Promise<Position> {
  const logs = await database.read((db) =>
    db.query<{ Log_name: string; File_size: number }[]>('SHOW BINARY LOGS'),
  );
  const last = logs.at(-1)!;
  return { file: last.Log_name, position: last.File_size };
}

/** Throws, naming the fix, unless this user can follow this server's binary log. */
export async function checkBinlog(database: Database, server: ConnectionOptions): Promise<void> {
  const variables = await database.read((db) =>
    db.query<{ Variable_name: keyof typeof REQUIRED; Value: string }[]>(
      'SHOW GLOBAL VARIABLES WHERE Variable_name IN (?)',
      [Object.keys(REQUIRED)],
    ),
  );
  for (const { Variable_name: name, Value: actual } of variables) {
    const { value, fix } = REQUIRED[name];
    if (actual !== value) throw new Error(`BINLOG needs ${name}=${value}, not ${actual}: ${fix}.`);
  }

  try {
    // Grants can come through roles and wildcards, so the only sure test is to read an event.
    const done = new AbortController();
    const from = await endOfBinlog(database);
    await streamBinlog({ server, tables: [], from, signal: done.signal }, () => done.abort());
  } catch (error) {
    if (!ACCESS_DENIED.includes((error as { errno: number }).errno)) throw error;
    const grant = `GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO '${server.user}'@'…'`;
    throw new Error(`BINLOG needs privileges that the user lacks. Run: ${grant}`, { cause: error });
  }
}
