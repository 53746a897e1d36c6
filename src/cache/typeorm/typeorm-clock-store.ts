import pLimit, { type LimitFunction } from 'p-limit';
import type { DataSource, EntityManager } from 'typeorm';
import type { ClockStore, Poll } from '../clock/clock-store.js';
import { withDeadline } from '../deadline.js';
import { CacheClockError } from '../errors.js';
import { ALL, bucketsWritten } from '../tags.js';
import { advanceClock, familyOf, pollSql, toPoll, type Family, type PollRow } from './clock-sql.js';

/** Of both mysql2 and pg. */
const DEFAULT_POOL_SIZE = 10;
const POLL_TIMEOUT_MS = 2000;

/** The codes by which the drivers say "down" or "too busy". */
const UNAVAILABLE = [
  /^(ECONNREFUSED|ECONNRESET|ETIMEDOUT|EPIPE|EHOSTUNREACH)$/,
  /^(PROTOCOL_CONNECTION_LOST|ER_CON_COUNT_ERROR|ER_LOCK_WAIT_TIMEOUT|ER_QUERY_TIMEOUT)$/,
  // PostgreSQL: connection errors, lack of resources, shutdowns and timeouts, a lock not granted.
  /^(08...|53...|57...|55P03)$/,
  /^SQLITE_(BUSY|LOCKED)/,
];

/** Finds the table in a statement that changes one, after any comments and without its schema. */
const TABLE_WRITE =
  /^\s*(?:\/\*.*?\*\/\s*)*(?:INSERT|REPLACE|UPDATE|DELETE|TRUNCATE)\s+(?:(?:OR\s+\w+|IGNORE|INTO|FROM|TABLE|ONLY)\s+)*(?:[`"]?[\w-]+[`"]?\.)?[`"]?(\w+)/is;

/** The second argument of `CacheService.write`. */
export interface TypeOrmWriteOptions {
  isolation?: 'READ COMMITTED' | 'REPEATABLE READ' | 'SERIALIZABLE';
}

/** Keeps the clock in your own database: MySQL, MariaDB, PostgreSQL or SQLite. */
export class TypeOrmClockStore implements ClockStore<EntityManager> {
  readonly poolSize: number;
  private readonly family: Family;
  private readonly withWriteSlot: LimitFunction;

  constructor(private readonly dataSource: DataSource) {
    this.family = familyOf(dataSource);
    const { poolSize, extra } = dataSource.options as {
      poolSize?: number;
      extra?: { max?: number; connectionLimit?: number };
    };
    this.poolSize = extra?.max ?? extra?.connectionLimit ?? poolSize ?? DEFAULT_POOL_SIZE;
    // Writers wait for the clock's row while they hold a connection, so half are kept from them.
    // SQLite has one connection, on which two transactions would merge.
    this.withWriteSlot = pLimit(this.family === 'sqlite' ? 1 : Math.ceil(this.poolSize / 2));
  }

  transaction<T>(work: (tx: EntityManager) => Promise<T>, options: object = {}): Promise<T> {
    const { isolation } = options as TypeOrmWriteOptions;
    const run = (): Promise<T> =>
      isolation ? this.dataSource.transaction(isolation, work) : this.dataSource.transaction(work);
    return this.withWriteSlot(() => (this.family === 'sqlite' ? this.voidDirtyReads(run) : run()));
  }

  advance(tx: EntityManager, buckets: readonly number[]): Promise<void> {
    return advanceClock(tx, this.family, buckets);
  }

  async poll(after: number, withChecksum: boolean): Promise<Poll> {
    return toPoll(await this.select(pollSql(after, withChecksum)));
  }

  isUnavailable(error: unknown): Promise<boolean> {
    const code = String((error as { code?: unknown } | undefined)?.code);
    return Promise.resolve(UNAVAILABLE.some((codes) => codes.test(code)));
  }

  beforeTableWrite(check: (table: string, runsIn: (tx: unknown) => boolean) => void): void {
    this.dataSource.subscribers.push({
      beforeQuery: ({ query, queryRunner }) => {
        const table = TABLE_WRITE.exec(query)?.[1];
        if (table) check(table, (tx) => (tx as EntityManager).queryRunner === queryRunner);
      },
    });
  }

  /** Runs the statement of a poll. */
  protected select(sql: string): Promise<PollRow[]> {
    const query = (): Promise<PollRow[]> => this.dataSource.query(sql);
    // On SQLite's one connection, a poll during a write would see versions that may be rolled back.
    const rows = this.family === 'sqlite' ? this.withWriteSlot(query) : query();
    const late = (): Error => new Error('No answer in time');
    return withDeadline(rows, POLL_TIMEOUT_MS, late).catch((cause: unknown) => {
      throw new CacheClockError(cause);
    });
  }

  /**
   * On SQLite's one connection, a loader sees the rows of an open transaction. If that is rolled
   * back, what the loader stored was never true, and we do not know its tags.
   */
  private async voidDirtyReads<T>(transaction: () => Promise<T>): Promise<T> {
    const countChanges = async (): Promise<number> =>
      (await this.dataSource.query<[{ n: number }]>('SELECT total_changes() AS n'))[0].n;
    const before = await countChanges();
    try {
      return await transaction();
    } catch (error) {
      if ((await countChanges()) > before) {
        await this.dataSource.transaction((tx) => this.advance(tx, bucketsWritten([ALL])));
      }
      throw error;
    }
  }
}
