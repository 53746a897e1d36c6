import { Logger, Module } from '@nestjs/common';
import { TypeOrmModule, type TypeOrmModuleOptions } from '@nestjs/typeorm';
import { DataSource, MigrationExecutor } from 'typeorm';
import { migrations } from '../../migrations/index.js';
import { sqliteFile } from '../config/environment.js';
import { SETTINGS, type Settings } from '../config/settings.js';
import { DatabaseHealth } from './database-health.js';
import { Database } from './database.js';
import { Dialect, type DriverError } from './dialect.js';
import { LibsqlDriver } from './libsql-driver.js';
import { MysqlDialect } from './mysql-dialect.js';
import { mysqlOptions } from './mysql-options.js';
import { SqliteDialect } from './sqlite-dialect.js';

/** A server that is still starting is worth a few more tries; a wrong password is not. */
const STARTING = /^(ECONNREFUSED|ECONNRESET|ETIMEDOUT|EAI_AGAIN|PROTOCOL_CONNECTION_LOST)$/;

function dataSourceOptions(settings: Settings): TypeOrmModuleOptions {
  const common = {
    autoLoadEntities: true,
    migrations,
    retryAttempts: 8,
    retryDelay: 1000,
    toRetry: (error: Error) => STARTING.test((error.cause as DriverError | undefined)?.code ?? ''),
  };
  if (!settings.DATABASE_URL) {
    const database = sqliteFile(settings);
    return { ...common, type: 'better-sqlite3', driver: LibsqlDriver, database, enableWAL: true };
  }
  const extra = mysqlOptions(settings.DATABASE_URL, settings);
  return { ...common, type: 'mysql', poolSize: settings.DATABASE_POOL_SIZE, extra };
}

async function connect(dataSource: DataSource): Promise<DataSource> {
  return dataSource.initialize().catch((cause: Error & DriverError) => {
    const setting = dataSource.options.type === 'mysql' ? 'DATABASE_URL' : 'DATA_DIR';
    const reason = cause.message || cause.code;
    throw new Error(`Cannot open the database in ${setting}: ${reason}`, { cause });
  });
}

/** Chooses the dialect and brings the schema up to date, before any feature can query. */
async function openDialect(dataSource: DataSource, settings: Settings): Promise<Dialect> {
  const dialect = settings.DATABASE_URL
    ? await MysqlDialect.open(dataSource, mysqlOptions(settings.DATABASE_URL, settings))
    : await SqliteDialect.open(dataSource);
  if (await isUpToDate(dataSource)) return dialect;
  const applied = await dialect.withMigrationLock((runner) => {
    const executor = new MigrationExecutor(dataSource, runner);
    executor.transaction = 'none';
    return executor.executePendingMigrations();
  });
  for (const { name } of applied) new Logger('Database').log(`Applied migration ${name}`);
  return dialect;
}

/** Only reads, so that an ordinary start waits for no lock. */
async function isUpToDate(dataSource: DataSource): Promise<boolean> {
  const applied = await dataSource
    .query<{ name: string }[]>('SELECT name FROM migrations')
    .catch(() => []);
  return migrations.every((migration) => applied.some(({ name }) => name === migration.name));
}

@Module({
  imports: [
    TypeOrmModule.forRootAsync({
      inject: [SETTINGS],
      useFactory: dataSourceOptions,
      dataSourceFactory: (options) => connect(new DataSource(options!)),
    }),
  ],
  providers: [
    { provide: Dialect, inject: [DataSource, SETTINGS], useFactory: openDialect },
    DatabaseHealth,
    Database,
  ],
  exports: [Database, DatabaseHealth],
})
export class DatabaseModule {}
