import { createConnection, type Connection, type ConnectionOptions } from 'mysql2';
import { supervise } from '../async.js';
import { UnusableServer, type DriverError } from './dialect.js';
import { assertPrimary, cut, SERVER_COLUMN, SET_UP_SESSION, socketOf } from './mysql-session.js';
import type { ServerRow } from './mysql-session.js';

const HEDGE_AFTER_MS = 500;
const UNKNOWN_THREAD = 1094;

class LateReply extends Error {}

/** One connection outside the pools, for small queries that must not wait behind other work. */
export class MysqlProbe {
  private current?: Connection;
  /** The current connection, and for a moment the one that it replaces. */
  private readonly open = new Set<Connection>();
  /** The server that has answered since the last `disconnect`. */
  private server?: string;
  private closed = false;

  constructor(private readonly options: ConnectionOptions) {}

  /**
   * Runs a SELECT, and learns in the same statement who answered it. Without that:
   *
   * 1. A switchover makes the primary read-only, and leaves our connections to it open.
   * 2. Another replica writes to the new primary.
   * 3. We ask the old one what has changed, hear "nothing", and serve the old value.
   *
   * An answer from another server fails too, since the pools are still connected to the old one.
   */
  async selectOnPrimary(sql: string, parameters: unknown[]): Promise<unknown[]> {
    // A group's new primary is read-only until it has caught up, and holds every query on a table
    // meanwhile. Each that we gave up would keep a connection there, so ask without a table first.
    if (!this.server) assertPrimary((await this.query<ServerRow>(`SELECT ${SERVER_COLUMN}`))[0]!);
    const rows = await this.query<ServerRow>(
      `SELECT ${SERVER_COLUMN}, answer.* FROM (SELECT 1) one LEFT JOIN (${sql}) answer ON TRUE`,
      parameters,
    );
    const { server } = rows[0]!;
    assertPrimary({ server });
    if (server !== (this.server ??= server)) {
      const cause = 'The address now leads to another server';
      throw new UnusableServer({ cause, fix: 'None is needed: the replica is reconnecting' });
    }
    // With no answer, the join gives one row of nulls.
    return rows.filter((row) => Object.values(row).at(-1) !== null);
  }

  /**
   * A hedged request. One late or lost reply says little about the server, so the query is then
   * sent again on a new connection, and the first answer wins.
   */
  readonly query = async <Row>(sql: string, parameters: unknown[] = []): Promise<Row[]> => {
    const connection = this.connection();
    const first = send<Row>(connection, sql, parameters);
    try {
      return await supervise(first, (waitedMs) => {
        if (waitedMs >= HEDGE_AFTER_MS) throw new LateReply();
      });
    } catch (error) {
      if (!(error instanceof LateReply || (error as DriverError).fatal)) throw error;
    }

    if (this.current === connection) this.current = undefined;
    const second = send<Row>(this.connection(), sql, parameters);
    try {
      // If both fail, the second has the newer reason.
      return await Promise.any([first, second]).catch(() => second);
    } finally {
      // A server at its connection limit refuses the new one. Then the old one stays in use.
      if (!this.current && this.open.has(connection)) this.current = connection;
      if (this.current !== connection) cut(connection);
    }
  };

  /** Ends another of our connections. On any other server, its id would be someone else's. */
  async kill(threadId: number, server: string): Promise<void> {
    const connection = this.connection();
    const [reached] = await send<ServerRow>(connection, `SELECT ${SERVER_COLUMN}`);
    if (reached!.server !== server) return;
    await send(connection, 'KILL CONNECTION ?', [threadId]).catch((error: Error & DriverError) => {
      if (error.errno !== UNKNOWN_THREAD) throw error;
    });
  }

  disconnect(): void {
    this.open.forEach(cut);
    this.open.clear();
    this.current = this.server = undefined;
  }

  close(): void {
    this.closed = true;
    for (const connection of this.open) connection.end(() => undefined);
  }

  private connection(): Connection {
    if (this.closed) throw new Error('The database connection is closed');
    return (this.current ??= this.connect());
  }

  private connect(): Connection {
    const connection = createConnection(this.options);
    // The queries on it fail with the reason.
    const drop = (): void => {
      cut(connection);
      this.open.delete(connection);
      if (this.current === connection) this.current = undefined;
    };
    this.open.add(connection);
    connection.on('error', drop);
    socketOf(connection).once('close', drop);
    connection.query(SET_UP_SESSION, (error) => error && drop());
    return connection;
  }
}

async function send<Row>(
  connection: Connection,
  sql: string,
  parameters: unknown[] = [],
): Promise<Row[]> {
  const [rows] = await connection.promise().query(sql, parameters);
  return rows as Row[];
}
