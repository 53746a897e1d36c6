import type { Connection } from 'mysql2';
import { chunks, sizeOf, type Statement } from './bulk-sql.js';
import type { DriverError } from './dialect.js';
import {
  LockWaitTimeout,
  type GeneratedIds,
  type Groups,
  Pipeline,
  type Results,
} from './pipeline.js';

/** InnoDB's own limit, then a statement's limit on MariaDB and on MySQL. */
const TIMEOUTS = [1205, 1969, 3024];

const plain = (sql: string): Statement => ({ sql });

/** Needs a connection with `multipleStatements`. The server runs none after one that fails. */
export class MysqlPipeline extends Pipeline {
  readonly byPrimaryKey = ' FORCE INDEX (PRIMARY)';
  /** The session is as it was before the pipeline. */
  ended = false;

  /** `begin` goes before the first statement, and `end` after the last. */
  constructor(
    private readonly connection: Connection,
    readonly nowMs: string,
    private begin: string[],
    private readonly end: string[],
  ) {
    super();
  }

  /** InnoDB counts whole seconds, so the limit is the statement's. Each server reads one comment. */
  locking(select: string, waitMs: number): string {
    if (waitMs === 0) return `${select} FOR UPDATE SKIP LOCKED`;
    const limited = select.replace('SELECT', `SELECT /*+ MAX_EXECUTION_TIME(${waitMs}) */`);
    return `/*M! SET STATEMENT max_statement_time = ${waitMs / 1000} FOR */ ${limited} FOR UPDATE`;
  }

  /** InnoDB takes the ids of an INSERT … VALUES in one step, in every auto-increment lock mode. */
  generatedIds(): GeneratedIds {
    return {
      statements: [
        { sql: 'SET @first = LAST_INSERT_ID(), @step = @@auto_increment_increment' },
        { sql: 'SELECT @first AS first, @step AS step' },
      ],
      sqlAt: (index) => `@first+${index}*@step`,
    };
  }

  /** SET TRANSACTION holds for the next transaction alone, and a lone SELECT is one. */
  async peek<Name extends string>(
    groups: Groups<Name>,
    uncommitted: Iterable<Statement>,
  ): Promise<Record<Name | 'uncommitted', unknown[]>> {
    const isolation = 'SET TRANSACTION ISOLATION LEVEL';
    this.begin = [`${isolation} REPEATABLE READ`, 'START TRANSACTION READ ONLY'];
    const dirty = [...uncommitted].flatMap((each) => [
      plain(`${isolation} READ UNCOMMITTED`),
      each,
    ]);
    const rows = await this.send<Name | 'uncommitted'>({
      ...groups,
      uncommitted: [plain('ROLLBACK'), ...dirty],
    });
    this.ended = true;
    return rows;
  }

  protected orAdd(_keys: string[], columns: string[]): string {
    const sums = columns.map((column) => `${column} = ${column} + VALUES(${column})`);
    return `ON DUPLICATE KEY UPDATE ${sums.join()}`;
  }

  protected async run(statements: Statement[], commit: boolean): Promise<Results> {
    const { begin } = this;
    this.begin = [];
    const all = [...begin.map(plain), ...statements, ...(commit ? this.end.map(plain) : [])];
    const results: Results = [];
    // Several round trips only for what would not fit in one packet.
    for (const packet of chunks(all, Infinity, sizeOf)) results.push(...(await this.query(packet)));
    this.ended = commit;
    return results.slice(begin.length);
  }

  private query(statements: Statement[]): Promise<Results> {
    const sql = statements.map((each) => this.connection.format(each.sql, each.values)).join(';');
    return new Promise((resolve, reject) => {
      this.connection.query(sql, (error: (Error & DriverError) | null, reply: unknown) => {
        if (error) {
          const timedOut = TIMEOUTS.includes(error.errno ?? 0);
          return reject(timedOut ? new LockWaitTimeout(error.message) : error);
        }
        const replies = statements.length === 1 ? [reply] : (reply as unknown[]);
        resolve(replies.map((each) => (Array.isArray(each) ? (each as unknown[]) : [])));
      });
    });
  }
}
