import { join } from 'node:path';
import { DataSource } from 'typeorm';
import type { Env, Replica } from '../../scripts/harness/index.js';
import { LibsqlDriver } from '../../src/platform/database/libsql-driver.js';

/** Connects to the database of a replica that was started with `env`, to fill it directly. */
export function openDatabase(replica: Replica, env: Env): Promise<DataSource> {
  const database = join(replica.folder, 'data', 'catalog.sqlite');
  return new DataSource(
    env.DATABASE_URL
      ? { type: 'mysql', url: env.DATABASE_URL, charset: 'utf8mb4' }
      : { type: 'better-sqlite3', driver: LibsqlDriver, database },
  ).initialize();
}
