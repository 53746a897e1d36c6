import { Table, type MigrationInterface, type QueryRunner } from 'typeorm';
import { addColumns } from './add-columns.js';
import { columnsFor } from './columns.js';

export class Locations1798000000012 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const { integer, string, text } = await columnsFor(runner);
    const key = { isPrimary: true };
    const optional = { isNullable: true };
    const code = { length: '64' };
    const tables = [
      new Table({
        name: 'stock_location',
        columns: [string('code', { ...key, ...code }), string('name'), integer('priority')],
      }),
      new Table({
        name: 'stock_level',
        columns: [
          string('sku', key),
          string('location', { ...key, ...code }),
          integer('on_hand'),
          integer('reserved'),
          integer('unshipped'),
        ],
        indices: [{ name: 'stock_level_location', columnNames: ['location', 'sku'] }],
        // Batches do not lock locations. This fails one that stocks a location as it is deleted.
        foreignKeys: [
          {
            name: 'stock_level_has_location',
            columnNames: ['location'],
            referencedTableName: 'stock_location',
            referencedColumnNames: ['code'],
          },
        ],
      }),
      new Table({ name: 'stock_order', columns: [integer('id', key), text('content')] }),
    ];
    for (const table of tables) await runner.createTable(table, true);
    await runner.query(`INSERT INTO stock_location (code, name, priority)
      SELECT 'default', 'Default', 0 FROM (SELECT COUNT(*) AS n FROM stock_location) AS old
      WHERE n = 0`);

    // Null stands for `default`, as in all that version 0.1.0 writes.
    const location = string('location', { ...optional, ...code });
    await addColumns(runner, 'stock_reservation_line', [location]);
    await addColumns(runner, 'stock_movement', [location, integer('unshipped_delta', optional)]);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE stock_movement DROP COLUMN unshipped_delta');
    await runner.query('ALTER TABLE stock_movement DROP COLUMN location');
    await runner.query('ALTER TABLE stock_reservation_line DROP COLUMN location');
    for (const table of ['order', 'level', 'location']) await runner.dropTable(`stock_${table}`);
  }
}
