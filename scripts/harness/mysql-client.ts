import { randomBytes } from 'node:crypto';
import { type Connection, createConnection, type RowDataPacket } from 'mysql2/promise';

export type Flavor = 'mysql' | 'mariadb';

export interface MysqlClient {
  port: number;
  flavor: Flavor;
  /** With a user that may do everything. */
  url(database?: string): string;
  /** Creates an empty database and returns its URL. */
  createDatabase(): Promise<string>;
  query<Rows = RowDataPacket[]>(sql: string, params?: unknown[]): Promise<Rows>;
  /** What the server's general log recorded for one database's connections while `work` ran. */
  statementsDuring(databaseUrl: string, work: () => Promise<unknown>): Promise<string[]>;
}

export const databaseName = (url: string): string => new URL(url).pathname.slice(1);

async function connected<T>(url: string, work: (connection: Connection) => Promise<T>): Promise<T> {
  const connection = await createConnection({
    uri: url,
    allowPublicKeyRetrieval: true,
    multipleStatements: true,
    timezone: 'Z',
  });
  try {
    return await work(connection);
  } finally {
    await connection.end().catch(() => connection.destroy());
  }
}

/** Runs SQL on a connection of its own, in the database that `url` names. */
export function queryDatabase<Rows = RowDataPacket[]>(
  url: string,
  sql: string,
  params?: unknown[],
): Promise<Rows> {
  return connected(url, async (connection) => (await connection.query(sql, params))[0] as Rows);
}

async function recordStatements(
  admin: Connection,
  database: string,
  work: () => Promise<unknown>,
): Promise<string[]> {
  const rows = async (sql: string, params?: unknown[]): Promise<RowDataPacket[]> =>
    (await admin.query<RowDataPacket[]>(sql, params))[0];
  // The log belongs to the whole server, which test files may share: record one at a time.
  await rows("SELECT GET_LOCK('general_log', 600)");
  await rows('SET sql_log_bin = 0; TRUNCATE mysql.general_log; SET GLOBAL general_log = ON');
  const open = await rows('SELECT id AS id FROM information_schema.processlist WHERE db = ?', [
    database,
  ]);
  try {
    await work();
  } finally {
    await rows('SET GLOBAL general_log = OFF');
  }
  const log = await rows(
    'SELECT thread_id, command_type, CONVERT(argument USING utf8mb4) AS text FROM mysql.general_log',
  );
  const threads = new Set(open.map((row) => row.id));
  const statements: string[] = [];
  for (const { thread_id: thread, command_type: type, text } of log) {
    if (type === 'Connect' && text.includes(` on ${database} `)) threads.add(thread);
    if (threads.has(thread) && (type === 'Query' || type === 'Execute')) statements.push(text);
  }
  return statements;
}

export function mysqlClient(serverUrl: string, flavor: Flavor): MysqlClient {
  const url = (database = ''): string => new URL(`/${database}`, serverUrl).href;
  return {
    port: Number(new URL(serverUrl).port),
    flavor,
    url,
    query: (sql, params) => queryDatabase(url(), sql, params),
    async createDatabase() {
      const name = `shop_${randomBytes(5).toString('hex')}`;
      await queryDatabase(url(), `CREATE DATABASE ${name}`);
      return url(name);
    },
    statementsDuring: (databaseUrl, work) =>
      connected(url(), (admin) => recordStatements(admin, databaseName(databaseUrl), work)),
  };
}
