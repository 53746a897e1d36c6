import { Logger } from '@nestjs/common';
import { MigrationExecutor, type DataSource } from 'typeorm';
import { migrations } from '../../migrations/index.js';
import type { Settings } from '../config/settings.js';
import { UnusableServer, type Dialect } from './dialect.js';
import { MysqlDialect } from './mysql-dialect.js';
import { mysqlOptions } from './mysql-options.js';
import { SqliteDialect } from './sqlite-dialect.js';

/** Chooses the dialect, checks the server and migrates the schema, before any feature can query. */
export async function openDialect(dataSource: DataSource, settings: Settings): Promise<Dialect> {
  const dialect: Dialect = settings.DATABASE_URL
    ? await MysqlDialect.open(dataSource, mysqlOptions(settings.DATABASE_URL, settings))
    : await SqliteDialect.open(dataSource);
  try {
    const problem = (await dialect.checkSettings()).find(({ stopsStart }) => stopsStart);
    if (problem) throw new UnusableServer(problem);
    if (!(await isUpToDate(dialect))) await migrate(dataSource, dialect);
    await dialect.checkTables();
    return dialect;
  } catch (cause) {
    await dialect.close();
    const fix = dialect.diagnose(cause)?.fix;
    if (!fix) throw cause;
    throw new Error(`Cannot use the database: ${(cause as Error).message}. ${fix}.`, { cause });
  }
}

/** Only reads, so that an ordinary start waits for no lock. */
async function isUpToDate(dialect: Dialect): Promise<boolean> {
  // A new database has no such table. Any other failure comes up again in `migrate`.
  const applied = await dialect.probe('SELECT name FROM migrations', []).catch(() => []);
  const names = (applied as { name: string }[]).map(({ name }) => name);
  return migrations.every(({ name }) => names.includes(name));
}

async function migrate(dataSource: DataSource, dialect: Dialect): Promise<void> {
  const applied = await dialect.withMigrationLock((runner) => {
    const executor = new MigrationExecutor(dataSource, runner);
    executor.transaction = 'none';
    return executor.executePendingMigrations();
  });
  for (const { name } of applied) new Logger('Database').log(`Applied migration ${name}`);
}
