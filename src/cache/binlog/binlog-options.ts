import type { ConnectionOptions } from 'mysql2';

/** Runs one statement outside any transaction. A TypeORM `DataSource` is one. */
export interface Queryable {
  query<Rows>(sql: string, parameters?: unknown[]): Promise<Rows>;
}

export interface BinlogOptions {
  /** How to reach the server, for the connection that streams its log. `database` is required. */
  server: ConnectionOptions;
  /** For the follower's small queries. */
  database: Queryable;
}
