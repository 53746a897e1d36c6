import type { Statement } from './bulk-sql.js';

/** The rows of each statement, in order. A statement that selects nothing has an empty list. */
export type Results = unknown[][];

/** Lists of statements by name, which run in the order given. */
export type Groups<Name extends string> = Record<Name, Iterable<Statement>>;

/**
 * A transaction that sends several statements in one round trip. Its row locks are then held for
 * one exchange with the server, and not for one for each statement. The first failure ends it.
 */
export abstract class Pipeline {
  /** Follows a table's name, so that a locking read of a small table never scans other rows. */
  abstract readonly byPrimaryKey: string;
  /** Makes a SELECT lock its rows. It waits up to `waitMs` for them; with 0 it skips locked rows. */
  abstract locking(select: string, waitMs: number): string;
  /** For the INSERT of `count` rows that comes just before the result's `statements`. */
  abstract generatedIds(table: string, count: number): GeneratedIds;
  protected abstract run(statements: Statement[], commit: boolean): Promise<Results>;

  /** Returns the rows that each group selected. The first call also begins the transaction. */
  send<Name extends string>(groups: Groups<Name>): Promise<Record<Name, unknown[]>> {
    return this.runGroups(groups, false);
  }

  /** Like {@link send}, and must be the last call. */
  commit<Name extends string>(groups: Groups<Name>): Promise<Record<Name, unknown[]>> {
    return this.runGroups(groups, true);
  }

  private async runGroups(
    groups: Groups<string>,
    commit: boolean,
  ): Promise<Record<string, unknown[]>> {
    const lists = Object.values(groups).map((statements) => [...statements]);
    const results = await this.run(lists.flat(), commit);
    return Object.fromEntries(
      Object.keys(groups).map((name, at) => [name, results.splice(0, lists[at]!.length).flat()]),
    );
  }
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
