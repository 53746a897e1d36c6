import { Injectable } from '@nestjs/common';
import { AsyncLocalStorage } from 'node:async_hooks';
import type { EntityManager } from 'typeorm';
import { supervise } from '../async.js';
import { Overload } from '../overload.js';
import { DatabaseBusy, DatabaseHealth, DatabaseUnavailable } from './database-health.js';
import { Dialect } from './dialect.js';
import type { DriverError, ForceIndex, Mode, Pool, PooledConnection } from './dialect.js';
import type { Pipeline } from './pipeline.js';
import { WriteQueue } from './write-queue.js';

export type Work<T> = (manager: EntityManager) => Promise<T>;

export interface WorkOptions {
  /** The limit on all of it, the wait for a connection included. Past it: a 503. */
  timeoutMs?: number;
  pool?: Pool;
}

const DEFAULT_TIMEOUT_MS = 4000;
const MAX_ATTEMPTS = 5;

interface Session {
  mode: Mode;
  pool: Pool;
  /** Set while the work runs. What outlives the work is no longer part of the session. */
  manager?: EntityManager;
  connection?: PooledConnection;
  /** The caller has had its error. The work may still be running, and must not commit. */
  abandoned?: boolean;
}

/** What the calls around this one have set up. */
interface Context {
  session?: Session;
  serializesWrites?: boolean;
}

/**
 * The one way to the database. Work is bounded in time, and an outage or overload comes out as
 * a 503 `Problem`. A call inside another joins it, so no caller holds two connections.
 */
@Injectable()
export class Database {
  /** Transactions that lost a race and were run again, since this replica started. */
  readonly reruns = { deadlock: 0, constraint: 0 };
  private readonly context = new AsyncLocalStorage<Context>();

  constructor(
    private readonly dialect: Dialect,
    private readonly health: DatabaseHealth,
    private readonly writeQueue: WriteQueue,
    private readonly overload: Overload,
  ) {}

  /** Ends a raw SELECT that must lock its rows until the transaction ends. */
  get forUpdate(): string {
    return this.dialect.forUpdate;
  }

  /**
   * For a page of `WHERE column = ? AND id > ?`. Left to choose, MariaDB seeks to the column's value
   * and then steps over every entry before the cursor, so a deep page costs as much as all before it.
   */
  get forceIndex(): ForceIndex {
    return this.dialect.forceIndex;
  }

  /** An SQL expression for the server's time, in epoch milliseconds: one clock for all replicas. */
  get nowMs(): string {
    return this.dialect.nowMs;
  }

  /** Each statement sees what was committed when it began. */
  read<T>(work: Work<T>, options?: WorkOptions): Promise<T> {
    return this.run('read', work, options);
  }

  /** All statements see the same moment. It cannot join a read or a transaction, which do not. */
  snapshot<T>(work: Work<T>, options?: WorkOptions): Promise<T> {
    return this.run('snapshot', work, options);
  }

  /**
   * All or nothing, at READ COMMITTED. Work that loses a race (a deadlock, a duplicate key, a
   * vanished parent) is rolled back and run again, so it must have no effect outside the database.
   * That makes check-then-insert safe: the second run's check sees the winner. Work that breaks
   * the same constraint every time has a bug, and its error is passed on.
   */
  transaction<T>(work: Work<T>, options?: WorkOptions): Promise<T> {
    return this.run('write', work, options);
  }

  /**
   * A {@link transaction} in few round trips, on one of checkout's connections. The work must end
   * by calling `commit` or `peek`, and must not use the database in any other way.
   */
  pipeline<T>(work: (pipeline: Pipeline) => Promise<T>): Promise<T> {
    this.assertNoSession('A pipeline');
    const start = (): Promise<T> => work(this.session!.connection!.pipeline());
    return this.run('pipeline', start, { pool: 'checkout' });
  }

  /**
   * For writers that all want the same row. The transactions that `work` begins wait for each other
   * in this process, so that only one holds a connection. The rest of `work` is not held up.
   */
  serializeWrites<T>(work: () => Promise<T>): Promise<T> {
    this.assertNoSession('Serializing writes');
    return this.context.run({ serializesWrites: true }, work);
  }

  /** Waiting for a lock or a cache load while holding a connection can deadlock the pool. */
  assertNoSession(action: string): void {
    if (this.session) throw new Error(`${action} must come before the transaction, not in it`);
  }

  private get session(): Session | undefined {
    const session = this.context.getStore()?.session;
    return session?.manager && session;
  }

  private run<T>(mode: Mode, work: Work<T>, options: WorkOptions = {}): Promise<T> {
    const outer = this.session;
    if (outer) return join(outer, mode, work);
    if (mode === 'write' && this.context.getStore()?.serializesWrites) {
      return this.writeQueue.run(() => this.runInTime(mode, work, options));
    }
    return this.runInTime(mode, work, options);
  }

  private async runInTime<T>(mode: Mode, work: Work<T>, options: WorkOptions): Promise<T> {
    const { timeoutMs = DEFAULT_TIMEOUT_MS, pool = 'general' } = options;
    this.health.assertAvailable();
    const session: Session = { mode, pool };
    try {
      return await supervise(this.runWithRetries(session, work), (waitedMs) => {
        this.health.assertAvailable();
        if (waitedMs >= timeoutMs) {
          const waitedFor = session.connection ? 'the work' : 'a connection';
          throw this.shed('database_timeout', { mode, pool, timeoutMs, waitedFor });
        }
        // Slow work may be a frozen server, which only a probe can tell.
        void this.health.check();
      });
    } catch (error) {
      session.abandoned = true;
      session.connection?.abort();
      throw this.translate(error as Error);
    }
  }

  private async runWithRetries<T>(session: Session, work: Work<T>): Promise<T> {
    let previous: string | undefined;
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.runOnce(session, work);
      } catch (error) {
        const failure = this.dialect.classify(error);
        if (failure !== 'deadlock' && failure !== 'constraint') throw error;
        const { message } = error as Error;
        if (attempt === MAX_ATTEMPTS) {
          // The message names the key. A rerun sees a key that it lost, so a race moves on to another.
          const isBug = failure === 'constraint' && message === previous;
          throw isBug ? error : this.shed('database_contention', { failure });
        }
        previous = message;
        this.reruns[failure]++;
      }
    }
  }

  private async runOnce<T>(session: Session, work: Work<T>): Promise<T> {
    const connection = await this.dialect.acquire(session.mode, session.pool);
    session.connection = connection;
    const { runner } = connection;
    const transactional = session.mode !== 'read';
    try {
      if (session.abandoned) throw new DatabaseBusy();
      await connection.begin();
      // The dialect began it, so tell TypeORM, or `save` would begin and commit one of its own.
      Object.assign(runner, { isTransactionActive: transactional });
      session.manager = runner.manager;
      const result = await this.context.run({ session }, work, runner.manager);
      if (session.abandoned) throw new DatabaseBusy();
      if (transactional && session.mode !== 'pipeline') await runner.query('COMMIT');
      return result;
    } catch (error) {
      // A connection keeps the settings and privileges that it began with, also after their fix.
      if (this.dialect.classify(error) === 'unavailable') connection.abort();
      if (transactional) await runner.query('ROLLBACK').catch(() => connection.abort());
      throw error;
    } finally {
      session.manager = session.connection = undefined;
      connection.release();
    }
  }

  /** A 503 for what the database could not do. Any other error is the caller's own. */
  private translate(error: Error & DriverError): Error {
    const failure = this.dialect.classify(error);
    if (failure === 'busy') {
      // TypeORM keeps the values apart, so the statement holds nobody's data.
      const statement = error.query?.slice(0, 200);
      return this.shed('database_locked', { reason: error.message, statement });
    }
    if (failure !== 'unavailable') return error;
    void this.health.investigate(error);
    return new DatabaseUnavailable();
  }

  private shed(reason: string, fields: object): DatabaseBusy {
    this.overload.record(reason, fields);
    return new DatabaseBusy();
  }
}

/** Runs work on the connection of the call around it, unless that call promises less. */
async function join<T>(outer: Session, mode: Mode, work: Work<T>): Promise<T> {
  if (mode !== 'read' && mode !== outer.mode) {
    throw new Error(
      `Cannot ${mode === 'write' ? 'write' : 'take a snapshot'} inside a ${outer.mode}`,
    );
  }
  return work(outer.manager!);
}
