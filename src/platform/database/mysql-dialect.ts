import type { Connection, ConnectionOptions } from 'mysql2';
import { setTimeout as sleep } from 'node:timers/promises';
import { DataSource, type QueryRunner } from 'typeorm';
import { supervise } from '../async.js';
import { ThrottledLog } from '../throttled-log.js';
import { CHECKOUT_CONNECTIONS } from './dialect.js';
import type { Dialect, Mode, Pool, PooledConnection, SettingProblem } from './dialect.js';
import { classifyMysqlError, diagnoseMysqlError } from './mysql-errors.js';
import { MysqlPipeline } from './mysql-pipeline.js';
import { MysqlProbe } from './mysql-probe.js';
import {
  checkEngines,
  checkPrivileges,
  problemsWith,
  readVariables,
} from './mysql-requirements.js';
import { assertPrimary, cut, SERVER_COLUMN, SET_UP_SESSION, socketOf } from './mysql-session.js';
import type { ServerRow } from './mysql-session.js';

/**
 * The server ends a transaction whose client stays silent this long. That is the only thing that
 * frees the row locks of a frozen replica.
 */
const SILENT_TRANSACTION_SECONDS = 5;

/** `wait_timeout` counts while the server reads. This counts while it sends a large result. */
const LIMIT_SILENCE_IN_RESULT = `SET SESSION net_write_timeout = ${SILENT_TRANSACTION_SECONDS}`;

/** Ends the snapshot of a frozen replica. One that is running gives it up sooner by itself. */
const LIMIT_SILENCE_IN_SNAPSHOT = 'SET SESSION wait_timeout = 660';

/** A second's wait for a table, then a pause, for ten minutes in all. */
const MIGRATION = { attempts: 150, pauseMs: 3000 };

const RESET_WAIT_TIMEOUT = 'SET SESSION wait_timeout = DEFAULT';

const BEGIN: Record<Mode, string[]> = {
  read: [],
  snapshot: ['SET TRANSACTION ISOLATION LEVEL REPEATABLE READ', 'START TRANSACTION READ ONLY'],
  write: [`SET SESSION wait_timeout = ${SILENT_TRANSACTION_SECONDS}`, 'START TRANSACTION'],
  // It sends those of a write with its first statements.
  pipeline: [],
};

/** Whatever stops a login, a changed password included, is an outage and not a bug. */
function asOutage(error: Error): never {
  throw Object.assign(error, { fatal: true });
}

export class MysqlDialect implements Dialect {
  readonly forUpdate = ' FOR UPDATE';
  readonly forceIndex = (index: string): string => ` FORCE INDEX (${index})`;
  readonly nowMs = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000";
  readonly classify = classifyMysqlError;
  readonly diagnose = diagnoseMysqlError;
  private readonly log = new ThrottledLog('Database');
  /** The pools' open connections whose sessions are set up, and the server that each leads to. */
  private readonly servers = new Map<Connection, string>();

  private constructor(
    private readonly pools: Record<Exclude<Pool, 'none'>, DataSource>,
    private readonly options: ConnectionOptions,
    private readonly prober: MysqlProbe,
  ) {}

  static async open(general: DataSource, options: ConnectionOptions): Promise<MysqlDialect> {
    const checkout = await new DataSource({
      type: 'mysql',
      poolSize: CHECKOUT_CONNECTIONS,
      extra: { ...options, multipleStatements: true },
    }).initialize();
    return new MysqlDialect({ general, checkout }, options, new MysqlProbe(options));
  }

  async acquire(mode: Mode, pool: Pool): Promise<PooledConnection> {
    const source = pool === 'none' ? await this.openSingle().catch(asOutage) : this.pools[pool];
    const runner = source.createQueryRunner();
    const connection = (await runner.connect().catch(asOutage)) as Connection;
    const release = (): void => void runner.release();
    let pipeline: MysqlPipeline | undefined;
    return {
      runner,
      abort: () => this.abort(connection),
      pipeline: () =>
        (pipeline = new MysqlPipeline(connection, this.nowMs, BEGIN.write, [
          RESET_WAIT_TIMEOUT,
          'COMMIT',
        ])),
      begin: async () => {
        if (!this.servers.has(connection)) await this.setUp(connection, runner, pool);
        for (const sql of BEGIN[mode]) await runner.query(sql);
      },
      release: () => {
        if (pool === 'none') return this.closeSingle(source, connection);
        // The pool drops a connection that was cut. Until then it must not hand it out.
        if (socketOf(connection).destroyed) return;
        const needsReset = mode === 'write' || (pipeline && !pipeline.ended);
        if (!needsReset) return release();
        void supervise(runner.query(RESET_WAIT_TIMEOUT), (waitedMs) => {
          if (waitedMs >= SILENT_TRANSACTION_SECONDS * 1000) throw new Error('No answer');
        }).then(release, () => cut(connection));
      },
    };
  }

  probe(sql: string, parameters: unknown[]): Promise<unknown[]> {
    return this.prober.selectOnPrimary(sql, parameters);
  }

  disconnect(): void {
    this.prober.disconnect();
    for (const connection of this.servers.keys()) cut(connection);
  }

  async checkSettings(): Promise<SettingProblem[]> {
    return problemsWith(await readVariables(this.prober.query));
  }

  async checkTables(): Promise<void> {
    await checkEngines(this.prober.query);
    await checkPrivileges(this.prober.query);
  }

  async withMigrationLock<T>(migrate: (runner: QueryRunner) => Promise<T>): Promise<T> {
    // Named locks span the server and take 64 characters. They end with their connection.
    const name = "CONCAT('migrate:', LEFT(DATABASE(), 56))";
    const connection = await this.acquire('read', 'general');
    const { runner } = connection;
    try {
      await connection.begin();
      await runner.query('SET SESSION lock_wait_timeout = 1, innodb_lock_wait_timeout = 600');
      const [lock] = (await runner.query(`SELECT GET_LOCK(${name}, 600) AS taken`)) as {
        taken: number;
      }[];
      if (!lock?.taken) throw new Error('Another process has been migrating for ten minutes');
      const result = await this.whenTablesAreFree(() => migrate(runner));
      await runner.query(`DO RELEASE_LOCK(${name})`);
      await runner.query(SET_UP_SESSION);
      return result;
    } catch (error) {
      connection.abort();
      throw error;
    } finally {
      connection.release();
    }
  }

  async close(): Promise<void> {
    this.prober.close();
    if (this.pools.checkout.isInitialized) await this.pools.checkout.destroy();
  }

  /**
   * While an ALTER TABLE waits, as for a backup, every sale on the running replicas queues behind
   * it. So it gives up after a second and tries again. Each migration is safe to run again.
   */
  private async whenTablesAreFree<T>(migrate: () => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await migrate();
      } catch (error) {
        if (attempt === MIGRATION.attempts || this.classify(error) !== 'busy') throw error;
        this.log.warn('A migration is waiting for a table that another transaction is using');
        await sleep(MIGRATION.pauseMs);
      }
    }
  }

  private openSingle(): Promise<DataSource> {
    return new DataSource({ type: 'mysql', poolSize: 1, extra: this.options }).initialize();
  }

  private closeSingle(source: DataSource, connection: Connection): void {
    if (socketOf(connection).destroyed) return;
    source.destroy().catch(() => cut(connection));
  }

  private async setUp(connection: Connection, runner: QueryRunner, pool: Pool): Promise<void> {
    await runner.query(SET_UP_SESSION);
    if (pool === 'checkout') await runner.query(LIMIT_SILENCE_IN_RESULT);
    if (pool === 'none') await runner.query(LIMIT_SILENCE_IN_SNAPSHOT);
    await runner.query('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED');
    const [row] = (await runner.query(`SELECT ${SERVER_COLUMN}`)) as [ServerRow];
    // A new connection may reach another server than the probe's does.
    assertPrimary(row);
    this.servers.set(connection, row.server);
    socketOf(connection).once('close', () => this.servers.delete(connection));
  }

  /**
   * Cutting the socket ensures that no COMMIT follows. But a server that is running a statement
   * may not look at the socket until it is done, and holds its locks and its thread until then.
   */
  private abort(connection: Connection): void {
    if (socketOf(connection).destroyed) return;
    const server = this.servers.get(connection);
    cut(connection);
    if (!server) return;
    this.prober.kill(connection.threadId, server).catch((error: Error) => {
      this.log.warn('Could not end an abandoned query', { reason: error.message });
    });
  }
}
