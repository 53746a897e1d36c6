import Libsql from 'libsql';

interface Statement {
  reader: boolean;
  all(...parameters: unknown[]): unknown[];
  run(...parameters: unknown[]): Libsql.RunResult;
}

/** Lets TypeORM use libsql, which ships prebuilt, where it expects better-sqlite3. */
export class LibsqlDriver {
  private readonly database: Libsql.Database;

  constructor(path: string) {
    // No busy timeout: waiting inside SQLite would stop the event loop.
    this.database = new Libsql(path, { timeout: 0 });
    this.pragma('synchronous = FULL');
  }

  prepare(sql: string): Statement {
    const statement = this.database.prepare(sql);
    // Always one array: libsql takes a lone null or Buffer for an object of named parameters.
    return {
      reader: statement.reader,
      all: (...parameters) => statement.all(parameters),
      run: (...parameters) => statement.run(parameters),
    };
  }

  pragma(source: string): unknown[] {
    return this.prepare(`PRAGMA ${source}`).all();
  }

  close(): void {
    this.database.close();
  }
}
