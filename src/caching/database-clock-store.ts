import type { DataSource, EntityManager } from 'typeorm';
import { TypeOrmClockStore, type PollRow } from '../cache/index.js';
import { DatabaseUnavailable, type DatabaseHealth } from '../platform/database/database-health.js';
import type { Database, WorkOptions } from '../platform/database/database.js';
import { Problem } from '../platform/problem.js';

/** The clock on the service's `Database`: with its deadlines, its reruns and its probe connection. */
export class DatabaseClockStore extends TypeOrmClockStore {
  constructor(
    dataSource: DataSource,
    private readonly database: Database,
    private readonly health: DatabaseHealth,
  ) {
    super(dataSource);
  }

  override transaction<T>(
    work: (tx: EntityManager) => Promise<T>,
    options?: WorkOptions,
  ): Promise<T> {
    return this.database.transaction(work, options);
  }

  override async isUnavailable(error: unknown): Promise<boolean> {
    // One broken connection is not an outage.
    if (error instanceof DatabaseUnavailable) return !(await this.health.check());
    return error instanceof Problem && error.status === 503;
  }

  assertNoTransaction(action: string): void {
    this.database.assertNoSession(action);
  }

  protected override select(sql: string): Promise<PollRow[]> {
    return this.health.probe(sql);
  }
}
