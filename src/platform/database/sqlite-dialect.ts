import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { DataSource, type QueryRunner } from 'typeorm';
import type { Diagnosis } from '../diagnosis.js';
import type { Dialect, DriverError, Failure, Mode, Pool, PooledConnection } from './dialect.js';
import { SqlitePipeline } from './sqlite-pipeline.js';

/** How long a write waits for another process, such as a command-line import. */
const WRITE_LOCK_WAIT_MS = 3000;

const BAD_FILE: Diagnosis = {
  cause: 'The SQLite file cannot be read or written',
  fix: 'Check the free space and the permissions of DATA_DIR',
};

/**
 * TypeORM gives SQLite one connection, on which concurrent transactions would merge: one caller's
 * rollback would erase another's commit. So callers take turns. Writers, readers and probes have
 * a connection each, and with the write-ahead log none waits for a long import on another.
 */
export class SqliteDialect implements Dialect {
  /** A write transaction already excludes every other. */
  readonly forUpdate = '';
  readonly forceIndex = (index: string): string => ` INDEXED BY ${index}`;
  readonly nowMs = "CAST(unixepoch('subsec') * 1000 AS INTEGER)";
  private readonly writerTurn = pLimit(1);
  private readonly readerTurn = pLimit(1);
  /** They are used again, since libsql keeps a closed one's files open until garbage collection. */
  private readonly spares: DataSource[] = [];

  private constructor(
    private readonly writer: DataSource,
    private readonly reader: DataSource,
    private readonly prober: DataSource,
  ) {}

  static async open(writer: DataSource): Promise<SqliteDialect> {
    const another = (): Promise<DataSource> => new DataSource(writer.options).initialize();
    return new SqliteDialect(writer, await another(), await another());
  }

  async acquire(mode: Mode, pool: Pool): Promise<PooledConnection> {
    const writes = mode === 'write' || mode === 'pipeline';
    const [source, release] = await this.take(writes, pool);
    const runner = source.createQueryRunner();
    const begin = async (): Promise<void> => {
      if (writes) await this.beginWrite(runner, WRITE_LOCK_WAIT_MS);
      else if (mode === 'snapshot') await runner.query('BEGIN');
    };
    const pipeline = (): SqlitePipeline => new SqlitePipeline(runner, this.nowMs);
    return { runner, begin, pipeline, release, abort: () => undefined };
  }

  probe(sql: string, parameters: unknown[]): Promise<unknown[]> {
    return this.prober.query<unknown[]>(sql, parameters);
  }

  disconnect(): void {}

  classify(error: unknown): Failure | undefined {
    const { code = '' } = error as DriverError;
    if (/^SQLITE_CONSTRAINT_(UNIQUE|PRIMARYKEY|FOREIGNKEY)/.test(code)) return 'constraint';
    if (/^SQLITE_(BUSY|LOCKED)/.test(code)) return 'busy';
    return this.diagnose(error) && 'unavailable';
  }

  diagnose(error: unknown): Diagnosis | undefined {
    const { code = '' } = error as DriverError;
    return /^SQLITE_(FULL|IOERR|CANTOPEN|READONLY)/.test(code) ? BAD_FILE : undefined;
  }

  /** There is no server that someone else has set up. */
  checkSettings(): Promise<[]> {
    return Promise.resolve([]);
  }

  checkTables(): Promise<void> {
    return Promise.resolve();
  }

  async withMigrationLock<T>(migrate: (runner: QueryRunner) => Promise<T>): Promise<T> {
    const runner = this.writer.createQueryRunner();
    // Foreign keys go off while tables are rebuilt, which is possible only outside a transaction.
    await runner.beforeMigration();
    await this.beginWrite(runner, 600_000);
    try {
      const result = await migrate(runner);
      await runner.query('COMMIT');
      return result;
    } catch (error) {
      await runner.query('ROLLBACK');
      throw error;
    } finally {
      await runner.afterMigration();
    }
  }

  async close(): Promise<void> {
    await this.reader.destroy();
    await this.prober.destroy();
    for (const spare of this.spares.splice(0)) await spare.destroy();
  }

  /** A connection, and the function that gives it up. */
  private async take(writes: boolean, pool: Pool): Promise<[DataSource, () => void]> {
    if (writes) return [this.writer, await takeTurn(this.writerTurn)];
    if (pool !== 'none') return [this.reader, await takeTurn(this.readerTurn)];
    const source = this.spares.pop() ?? (await new DataSource(this.writer.options).initialize());
    return [source, () => void this.spares.push(source)];
  }

  private async beginWrite(runner: QueryRunner, waitMs: number): Promise<void> {
    const giveUpAt = performance.now() + waitMs;
    for (;;) {
      try {
        return void (await runner.query('BEGIN IMMEDIATE'));
      } catch (error) {
        if (this.classify(error) !== 'busy' || performance.now() > giveUpAt) throw error;
        await sleep(10);
      }
    }
  }
}

/** Resolves when it is the caller's turn, with the function that ends the turn. */
function takeTurn(turn: LimitFunction): Promise<() => void> {
  return new Promise((startTurn) => {
    void turn(() => new Promise<void>((endTurn) => startTurn(endTurn)));
  });
}
