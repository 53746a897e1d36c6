import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { tempFolder } from './cleanup.js';
import { type Flavor, type MysqlClient, mysqlClient } from './mysql-client.js';
import { freePort, LOOPBACK } from './ports.js';
import { run, startProcess } from './process.js';
import { findBinary, IS_ROOT, programPath } from './programs.js';
import { type Server, startServer } from './server.js';

export interface MysqlOptions {
  /** More arguments for the server. */
  args?: string[];
  /** Defaults to the first server on PATH. */
  binary?: string;
}

export type MysqlServer = Server & MysqlClient;

const SETTINGS = [
  `--bind-address=${LOOPBACK}`,
  '--skip-name-resolve',
  '--max-connections=1000',
  '--performance-schema=OFF',
  '--log-output=TABLE',
  '--server-id=1',
  '--log-bin=binlog',
  '--binlog-format=ROW',
  '--sync-binlog=1',
  '--innodb-flush-log-at-trx-commit=1',
];

const FLAVOR_SETTINGS: Record<Flavor, string[]> = {
  mysql: ['--mysqlx=OFF'],
  mariadb: ['--innodb-log-file-size=32M'],
};

function initialise(binary: string, flavor: Flavor, storage: string[]): Promise<string> {
  if (flavor === 'mysql') return run(binary, [...storage, '--initialize-insecure']);
  return run(findBinary('mariadb-install-db') ?? 'mariadb-install-db', [
    ...storage,
    ...FLAVOR_SETTINGS.mariadb,
    '--auth-root-authentication-method=normal',
    '--skip-name-resolve',
    '--skip-test-db',
  ]);
}

/** MySQL or MariaDB, whichever comes first on PATH, with durable commits and a row binlog. */
export async function startMysql({ args = [], binary }: MysqlOptions = {}): Promise<MysqlServer> {
  binary ??= await programPath('mysql');
  const flavor = /mariadb/i.test(await run(binary, ['--version'])) ? 'mariadb' : 'mysql';
  const folder = tempFolder('mysql');
  const storage = [
    '--no-defaults',
    `--datadir=${join(folder.path, 'data')}`,
    // A starting server deletes the temporary tables it finds, another server's included.
    `--tmpdir=${folder.path}`,
    ...(IS_ROOT ? ['--user=root'] : []),
  ];
  // MySQL fixes this one when it makes the data folder.
  const letterCase = args.filter((arg) => arg.startsWith('--lower-case-table-names'));
  await initialise(binary, flavor, [...storage, ...letterCase]);

  // The passwordless root is left only on the socket, inside our private folder.
  const password = randomBytes(12).toString('hex');
  const accounts = join(folder.path, 'accounts.sql');
  await writeFile(
    accounts,
    `DROP USER IF EXISTS 'root'@'127.0.0.1', 'root'@'::1';
     CREATE USER IF NOT EXISTS 'admin'@'%' IDENTIFIED BY '${password}';
     GRANT ALL ON *.* TO 'admin'@'%' WITH GRANT OPTION;\n`,
  );

  const port = await freePort();
  const client = mysqlClient(`mysql://admin:${password}@${LOOPBACK}:${port}`, flavor);
  const server = await startServer({
    port,
    folder,
    disposable: true,
    launch: () =>
      startProcess(binary, [
        ...storage,
        ...SETTINGS,
        ...FLAVOR_SETTINGS[flavor],
        `--port=${port}`,
        `--socket=${join(folder.path, 'socket')}`,
        `--init-file=${accounts}`,
        ...args,
      ]),
    isReady: (mysql) => /ready for connections/.test(mysql.output()) && client.query('SELECT 1'),
  });
  return Object.assign(server, client);
}
