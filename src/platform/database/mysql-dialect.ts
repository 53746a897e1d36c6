import type { Socket } from 'node:net';
import {
  createConnection,
  type Connection,
  type ConnectionOptions,
  type RowDataPacket,
} from 'mysql2';
import { DataSource, type QueryRunner } from 'typeorm';
import { supervise } from '../async.js';
import { CHECKOUT_CONNECTIONS } from './dialect.js';
import type { Dialect, DriverError, Failure, Loan, Mode, Pool } from './dialect.js';
import { MysqlPipeline } from './mysql-pipeline.js';

/**
 * The server ends a transaction whose client stays silent this long. That is the only thing that
 * frees the row locks of a frozen replica.
 */
const SILENT_TRANSACTION_SECONDS = 5;

// sql_mode is fixed because the driver's escaping is unsafe under NO_BACKSLASH_ESCAPES.
const SESSION_SETUP = [
  "SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 1, innodb_lock_wait_timeout = 3",
  'SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED',
];

const RESET_WAIT_TIMEOUT = 'SET SESSION wait_timeout = DEFAULT';

const BEGIN: Record<Mode, string[]> = {
  read: [],
  snapshot: ['SET TRANSACTION ISOLATION LEVEL REPEATABLE READ', 'START TRANSACTION READ ONLY'],
  write: [`SET SESSION wait_timeout = ${SILENT_TRANSACTION_SECONDS}`, 'START TRANSACTION'],
  // It sends those of a write with its first statements.
  pipeline: [],
};

const FAILURES = new Map<number | undefined, Failure>([
  [1062, 'conflict'], // duplicate key
  [1213, 'conflict'], // deadlock
  [1451, 'conflict'], // the row has children
  [1452, 'conflict'], // the parent row is gone
  [1205, 'busy'], // lock wait timeout
  [1412, 'busy'], // the table was altered under a snapshot
  [1040, 'unreachable'], // too many connections
  [1053, 'unreachable'], // shutting down
  [1180, 'unreachable'], // the commit failed
  [1290, 'unreachable'], // read-only, as during a failover
  [1317, 'unreachable'], // query killed
  [1927, 'unreachable'], // connection killed (MariaDB)
  [4031, 'unreachable'], // wait_timeout passed (MySQL)
]);

export class MysqlDialect implements Dialect {
  readonly forUpdate = ' FOR UPDATE';
  readonly forceIndex = (index: string): string => ` FORCE INDEX (${index})`;
  /** The pool's open connections, once their sessions are set up. */
  private readonly prepared = new Set<Connection>();
  private probeConnection?: Connection;

  private constructor(
    private readonly dataSource: DataSource,
    private readonly checkout: DataSource,
    private readonly options: ConnectionOptions,
  ) {}

  static async open(general: DataSource, options: ConnectionOptions): Promise<MysqlDialect> {
    const checkout = new DataSource({
      type: 'mysql',
      poolSize: CHECKOUT_CONNECTIONS,
      extra: { ...options, multipleStatements: true },
    });
    return new MysqlDialect(general, await checkout.initialize(), options);
  }

  async borrow(mode: Mode, pool: Pool): Promise<Loan> {
    const runner = (pool === 'checkout' ? this.checkout : this.dataSource).createQueryRunner();
    const connection = (await runner.connect().catch((error: Error) => {
      // Whatever stops a login, a changed password included, is an outage and not a bug.
      throw Object.assign(error, { fatal: true });
    })) as Connection;
    const release = (): void => void runner.release();
    const destroy = (): void => cut(connection);
    let pipeline: MysqlPipeline | undefined;
    return {
      runner,
      destroy,
      pipeline: () =>
        (pipeline = new MysqlPipeline(connection, BEGIN.write, [RESET_WAIT_TIMEOUT, 'COMMIT'])),
      begin: async () => {
        if (!this.prepared.has(connection)) await this.prepare(connection, runner);
        for (const sql of BEGIN[mode]) await runner.query(sql);
      },
      release: () => {
        const needsReset = mode === 'write' || (pipeline && !pipeline.committed);
        if (!needsReset) return release();
        void supervise(runner.query(RESET_WAIT_TIMEOUT), (waitedMs) => {
          if (waitedMs >= SILENT_TRANSACTION_SECONDS * 1000) throw new Error('No answer');
        }).then(release, destroy);
      },
    };
  }

  /**
   * A switchover leaves the old primary up and read-only, with our connections open. Its silence
   * about new writes would pass for "nothing has changed", so each probe asks which it is.
   */
  async probe(sql: string, parameters: unknown[]): Promise<unknown[]> {
    const [rows] = await (this.probeConnection ??= this.connectProbe())
      .promise()
      .query<RowDataPacket[]>(
        `SELECT @@read_only AS readOnly, answer.* FROM (SELECT 1) one LEFT JOIN (${sql}) answer ON TRUE`,
        parameters,
      );
    if (!/^(0|OFF)$/.test(String(rows[0]!.readOnly))) throw new Error('The server is read-only');
    // With no answer, the join gives one row of nulls.
    return rows.filter((row) => Object.values(row).at(-1) !== null);
  }

  disconnect(): void {
    if (this.probeConnection) cut(this.probeConnection);
    this.probeConnection = undefined;
    this.prepared.forEach(cut);
  }

  classify(error: unknown): Failure | undefined {
    const { fatal, errno } = error as DriverError;
    return fatal ? 'unreachable' : FAILURES.get(errno);
  }

  async withMigrationLock<T>(migrate: (runner: QueryRunner) => Promise<T>): Promise<T> {
    // Named locks span the server and take 64 characters. They end with their connection.
    const name = "CONCAT('migrate:', LEFT(DATABASE(), 56))";
    const runner = this.dataSource.createQueryRunner();
    try {
      const [lock] = (await runner.query(`SELECT GET_LOCK(${name}, 600) AS taken`)) as {
        taken: number;
      }[];
      if (!lock?.taken) throw new Error('Another process has been migrating for ten minutes');
      return await migrate(runner);
    } finally {
      await runner.query(`DO RELEASE_LOCK(${name})`).finally(() => runner.release());
    }
  }

  async close(): Promise<void> {
    this.probeConnection?.end(() => undefined);
    await this.checkout.destroy();
  }

  private async prepare(connection: Connection, runner: QueryRunner): Promise<void> {
    for (const sql of SESSION_SETUP) await runner.query(sql);
    this.prepared.add(connection);
    socketOf(connection).once('close', () => this.prepared.delete(connection));
  }

  private connectProbe(): Connection {
    const connection = createConnection(this.options);
    connection.on('error', () => {
      cut(connection);
      if (this.probeConnection === connection) this.probeConnection = undefined;
    });
    // Under a server default of autocommit=0, every probe would see the first one's snapshot.
    connection.query('SET autocommit = 1', () => undefined);
    return connection;
  }
}

/** mysql2's own `destroy()` waits for the server's goodbye, and leaves running queries pending. */
function cut(connection: Connection): void {
  socketOf(connection).destroy();
}

function socketOf(connection: Connection): Socket {
  return (connection as Connection & { stream: Socket }).stream;
}
