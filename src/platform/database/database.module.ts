import { Module } from '@nestjs/common';
import { TypeOrmModule, type TypeOrmModuleOptions } from '@nestjs/typeorm';
import { DataSource } from 'typeorm';
import { migrations } from '../../migrations/index.js';
import { sqliteFile } from '../config/environment.js';
import { SETTINGS, type Settings } from '../config/settings.js';
import { DatabaseClock } from './database-clock.js';
import { DatabaseHealth } from './database-health.js';
import { Database } from './database.js';
import { Dialect, type DriverError } from './dialect.js';
import { LibsqlDriver } from './libsql-driver.js';
import { diagnoseMysqlError } from './mysql-errors.js';
import { mysqlOptions } from './mysql-options.js';
import { openDialect } from './open-dialect.js';
import { WriteQueue } from './write-queue.js';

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
    const fix = diagnoseMysqlError(cause)?.fix;
    const reason = `${cause.message || cause.code}${fix ? `. ${fix}.` : ''}`;
    throw new Error(`Cannot open the database in ${setting}: ${reason}`, { cause });
  });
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
    WriteQueue,
    Database,
    DatabaseClock,
  ],
  exports: [Database, DatabaseClock, DatabaseHealth],
})
export class DatabaseModule {}
