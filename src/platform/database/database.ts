import { Injectable } from '@nestjs/common';
import { AsyncLocalStorage } from 'node:async_hooks';
import type { EntityManager } from 'typeorm';
import { supervise } from '../async.js';
import { Problem } from '../problem.js';
import { DatabaseHealth, DatabaseUnavailable } from './database-health.js';
import { Dialect, type ForceIndex, type Loan, type Mode, type Pool } from './dialect.js';
import type { Pipeline } from './pipeline.js';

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
  loan?: Loan;
  abandoned?: boolean;
}

/**
 * The one way to the database. Work is bounded in time, and an outage or overload comes out as
 * a 503 {@link Problem}. A call inside another joins it, so no caller holds two connections.
 */
@Injectable()
export class Database {
  private readonly sessions = new AsyncLocalStorage<Session>();

  constructor(
    private readonly dialect: Dialect,
    private readonly health: DatabaseHealth,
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

  /** Each statement sees what was committed when it began. */
  read<T>(work: Work<T>, options?: WorkOptions): Promise<T> {
    return this.run('read', work, options);
  }

  /** All statements see the same moment. */
  snapshot<T>(work: Work<T>, options?: WorkOptions): Promise<T> {
    return this.run('snapshot', work, options);
  }

  /**
   * All or nothing, at READ COMMITTED. Work that loses a race (a deadlock, a duplicate key, a
   * vanished parent) is rolled back and run again, so it must have no effect outside the database.
   * That makes check-then-insert safe: the second run's check sees the winner.
   */
  transaction<T>(work: Work<T>, options?: WorkOptions): Promise<T> {
    return this.run('write', work, options);
  }

  /**
   * A {@link transaction} in few round trips, on one of checkout's connections. The work must end
   * by calling `commit`, and must not use the database in any other way.
   */
  pipeline<T>(work: (pipeline: Pipeline) => Promise<T>): Promise<T> {
    this.assertNoSession('A pipeline');
    const start = (): Promise<T> => work(this.sessions.getStore()!.loan!.pipeline());
    return this.run('pipeline', start, { pool: 'checkout' });
  }

  /** Waiting for a lock or a flight while holding a connection can deadlock the pool. */
  assertNoSession(action: string): void {
    if (!this.sessions.getStore()?.manager) return;
    throw new Error(`${action} must come before the transaction, not in it`);
  }

  private async run<T>(mode: Mode, work: Work<T>, options: WorkOptions = {}): Promise<T> {
    const outer = this.sessions.getStore();
    if (outer?.manager) {
      if (mode === 'write' && outer.mode !== 'write') throw new Error('Cannot write inside a read');
      return work(outer.manager);
    }
    this.health.assertAvailable();
    const session: Session = { mode, pool: options.pool ?? 'general' };
    try {
      return await supervise(this.runWithRetries(session, work), (waitedMs) => {
        this.health.assertAvailable();
        if (waitedMs >= (options.timeoutMs ?? DEFAULT_TIMEOUT_MS)) throw databaseBusy();
        // Slow work may be a frozen server, which only a probe can tell.
        void this.health.check();
      });
    } catch (error) {
      session.abandoned = true;
      session.loan?.destroy();
      throw this.explain(error);
    }
  }

  private async runWithRetries<T>(session: Session, work: Work<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.runOnce(session, work);
      } catch (error) {
        if (attempt === MAX_ATTEMPTS || this.dialect.classify(error) !== 'conflict') throw error;
      }
    }
  }

  private async runOnce<T>(session: Session, work: Work<T>): Promise<T> {
    const loan = (session.loan = await this.dialect.borrow(session.mode, session.pool));
    const { runner } = loan;
    const transactional = session.mode !== 'read';
    try {
      if (session.abandoned) throw databaseBusy();
      await loan.begin();
      // The dialect began it, so tell TypeORM, or `save` would begin and commit one of its own.
      Object.assign(runner, { isTransactionActive: transactional });
      session.manager = runner.manager;
      const result = await this.sessions.run(session, work, runner.manager);
      if (session.abandoned) throw databaseBusy();
      if (transactional && session.mode !== 'pipeline') await runner.query('COMMIT');
      return result;
    } catch (error) {
      if (transactional) await runner.query('ROLLBACK').catch(() => loan.destroy());
      throw error;
    } finally {
      session.manager = session.loan = undefined;
      loan.release();
    }
  }

  private explain(error: unknown): unknown {
    const failure = this.dialect.classify(error);
    if (failure !== 'unreachable') return failure ? databaseBusy() : error;
    void this.health.investigate(error as Error);
    return new DatabaseUnavailable();
  }
}

function databaseBusy(): Problem {
  return new Problem(503, 'database_busy', 'The database did not finish in time. Try again.');
}
