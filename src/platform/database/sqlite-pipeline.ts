import type { QueryRunner } from 'typeorm';
import type { Statement } from './bulk-sql.js';
import type { GeneratedIds, Pipeline, Results } from './pipeline.js';

/** SQLite has no round trips to save, and its write transaction already excludes every other. */
export class SqlitePipeline implements Pipeline {
  readonly byPrimaryKey = '';

  /** The runner's transaction has begun. */
  constructor(private readonly runner: QueryRunner) {}

  locking(select: string): string {
    return select;
  }

  generatedIds(table: string, count: number): GeneratedIds {
    const sqlAt = (index: number): string => `(SELECT MAX(id) FROM ${table})-${count - 1 - index}`;
    return { statements: [{ sql: `SELECT ${sqlAt(0)} AS first, 1 AS step` }], sqlAt };
  }

  async send(statements: Statement[]): Promise<Results> {
    const results: Results = [];
    for (const { sql, values } of statements) {
      const reply: unknown = await this.runner.query(sql, values);
      results.push(Array.isArray(reply) ? reply : []);
    }
    return results;
  }

  async commit(statements: Statement[]): Promise<Results> {
    const results = await this.send(statements);
    await this.runner.query('COMMIT');
    return results;
  }
}
