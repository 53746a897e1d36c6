import type { Statement } from './bulk-sql.js';

/** The rows of each statement, in order. A statement that selects nothing has an empty list. */
export type Results = unknown[][];

/**
 * A transaction that sends several statements in one round trip. Its row locks are then held for
 * one exchange with the server, and not for one for each statement. The first failure ends it.
 */
export interface Pipeline {
  /** Follows a table's name, so that a locking read of a small table never scans other rows. */
  readonly byPrimaryKey: string;
  /** Makes a SELECT lock its rows. It waits up to `waitMs` for them; with 0 it skips locked rows. */
  locking(select: string, waitMs: number): string;
  /** For the INSERT of `count` rows that comes just before the result's `statements`. */
  generatedIds(table: string, count: number): GeneratedIds;
  /** The first call also begins the transaction. */
  send(statements: Statement[]): Promise<Results>;
  /** Must be the last call. */
  commit(statements: Statement[]): Promise<Results>;
}

/** Lets later statements of the same round trip refer to the rows of an INSERT. */
export interface GeneratedIds {
  /** The last of them selects one {@link IdRange}. */
  statements: Statement[];
  /** SQL for the id of the row at this index. */
  sqlAt(index: number): string;
}

export interface IdRange {
  first: number;
  step: number;
}

/** Another transaction kept a row for longer than the statement would wait. Nothing was committed. */
export class LockWaitTimeout extends Error {}
