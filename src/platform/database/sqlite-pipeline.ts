import type { QueryRunner } from 'typeorm';
import type { Statement } from './bulk-sql.js';
import { Pipeline, type GeneratedIds, type Groups, type Results } from './pipeline.js';

/** SQLite has no round trips to save, and its write transaction already excludes every other. */
export class SqlitePipeline extends Pipeline {
  readonly byPrimaryKey = '';

  /** The runner's transaction has begun. */
  constructor(
    private readonly runner: QueryRunner,
    readonly nowMs: string,
  ) {
    super();
  }

  locking(select: string): string {
    return select;
  }

  generatedIds(table: string, count: number): GeneratedIds {
    const sqlAt = (index: number): string => `(SELECT MAX(id) FROM ${table})-${count - 1 - index}`;
    return { statements: [{ sql: `SELECT ${sqlAt(0)} AS first, 1 AS step` }], sqlAt };
  }

  /** No other transaction is writing, and a commit that changed nothing writes nothing. */
  peek<Name extends string>(
    groups: Groups<Name>,
    uncommitted: Iterable<Statement>,
  ): Promise<Record<Name | 'uncommitted', unknown[]>> {
    return this.commit<Name | 'uncommitted'>({ ...groups, uncommitted });
  }

  protected orAdd(keys: string[], columns: string[]): string {
    const sums = columns.map((column) => `${column} = ${column} + excluded.${column}`);
    return `ON CONFLICT (${keys.join()}) DO UPDATE SET ${sums.join()}`;
  }

  protected async run(statements: Statement[], commit: boolean): Promise<Results> {
    const results: Results = [];
    for (const { sql, values } of statements) {
      const reply: unknown = await this.runner.query(sql, values);
      results.push(Array.isArray(reply) ? reply : []);
    }
    if (commit) await this.runner.query('COMMIT');
    return results;
  }
}
