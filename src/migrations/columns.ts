import type { QueryRunner, TableColumnOptions } from 'typeorm';

type Column = (name: string, options?: Partial<TableColumnOptions>) => TableColumnOptions;

/** Columns that behave alike on MySQL, MariaDB and SQLite. Released migrations rely on them. */
export interface Columns {
  /** A generated 64-bit primary key that is never used twice. */
  id: Column;
  /** 64 bits: ids, quantities, minor units of money, epoch milliseconds. */
  integer: Column;
  boolean: Column;
  /** Up to 255 characters, compared exactly: letter case and trailing spaces count. */
  string: Column;
  /** Up to 16 MB. */
  text: Column;
}

export async function columnsFor(runner: QueryRunner): Promise<Columns> {
  const column =
    (base: Omit<TableColumnOptions, 'name'>): Column =>
    (name, options) => ({ name, ...base, ...options });
  const key = { isPrimary: true, isGenerated: true, generationStrategy: 'increment' } as const;

  if (runner.dataSource.options.type !== 'mysql') {
    return {
      id: column({ type: 'integer', ...key }),
      integer: column({ type: 'integer' }),
      boolean: column({ type: 'boolean' }),
      string: column({ type: 'varchar', length: '255' }),
      text: column({ type: 'text' }),
    };
  }
  // utf8mb4_bin would ignore trailing spaces, and the two servers name the strict one differently.
  const [server] = (await runner.query('SELECT VERSION() AS version')) as [{ version: string }];
  const collation = server.version.includes('MariaDB') ? 'utf8mb4_nopad_bin' : 'utf8mb4_0900_bin';
  const exact = { charset: 'utf8mb4', collation };
  return {
    id: column({ type: 'bigint', ...key }),
    integer: column({ type: 'bigint' }),
    boolean: column({ type: 'tinyint' }),
    string: column({ type: 'varchar', length: '255', ...exact }),
    text: column({ type: 'mediumtext', ...exact }),
  };
}
