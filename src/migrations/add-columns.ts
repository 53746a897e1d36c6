import type { QueryRunner, TableColumnOptions } from 'typeorm';

/**
 * Adds those of these nullable columns that the table lacks. Every database does that at once,
 * however large the table is. TypeORM's `addColumn` would copy SQLite's table.
 */
export async function addColumns(
  runner: QueryRunner,
  table: string,
  columns: TableColumnOptions[],
): Promise<void> {
  for (const { name, type, length, charset, collation } of columns) {
    if (await runner.hasColumn(table, name)) continue;
    const size = length ? `(${length})` : '';
    const encoding = charset ? `CHARACTER SET ${charset} COLLATE ${collation}` : '';
    await runner.query(`ALTER TABLE ${table} ADD COLUMN ${name} ${type}${size} ${encoding} NULL`);
  }
}
