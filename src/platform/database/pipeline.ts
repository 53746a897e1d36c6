import { insertStatements, type SqlRow, type Statement } from './bulk-sql.js';

/** The rows of each statement, in order. A statement that selects nothing has an empty list. */
export type Results = unknown[][];

/** Lists of statements by name, which run in the order given. */
export type Groups<Name extends string> = Record<Name, Iterable<Statement>>;

/**
 * A transaction that sends several statements in one round trip. Its row locks are then held for
 * one exchange with the server, and not for one for each statement. The first failure ends it.
 */
export abstract class Pipeline {
  /** An SQL expression for the server's time, in epoch milliseconds. */
  abstract readonly nowMs: string;
  /** Follows a table's name, so that a locking read of a small table never scans other rows. */
  abstract readonly byPrimaryKey: string;
  /** Makes a SELECT lock its rows. It waits up to `waitMs` for them; with 0 it skips locked rows. */
  abstract locking(select: string, waitMs: number): string;
  /** For the INSERT of `count` rows that comes just before the result's `statements`. */
  abstract generatedIds(table: string, count: number): GeneratedIds;
  /**
   * In place of {@link send} and {@link commit}, for work that only reads: one round trip, with no
   * lock and no commit. `groups` see one moment. `uncommitted` runs after them, and also sees what
   * other transactions have written and not committed.
   */
  abstract peek<Name extends string>(
    groups: Groups<Name>,
    uncommitted: Iterable<Statement>,
  ): Promise<Record<Name | 'uncommitted', unknown[]>>;
  /** Ends an INSERT, so that where a row has the same `keys`, `columns` are added to it. */
  protected abstract orAdd(keys: string[], columns: string[]): string;
  protected abstract run(statements: Statement[], commit: boolean): Promise<Results>;

  /** Adds each row's numbers to the row that has the same `keys`, which starts at 0 if it is new. */
  adding(table: string, rows: SqlRow[], keys: string[]): Statement[] {
    const columns = Object.keys(rows[0] ?? {}).filter((column) => !keys.includes(column));
    const sums = new Map<string, SqlRow>();
    for (const row of rows) {
      const key = keys.map((column) => row[column]).join('\0');
      const sum = sums.get(key);
      if (!sum) sums.set(key, { ...row });
      else for (const column of columns) sum[column] = Number(sum[column]) + Number(row[column]);
    }
    return Array.from(insertStatements(table, sums.values()), ({ sql, values }) => {
      return { sql: `${sql} ${this.orAdd(keys, columns)}`, values };
    });
  }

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
